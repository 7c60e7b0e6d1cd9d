#pragma once

// Expressions that Halide's public interface cannot write, or would compile badly. Each workaround has a test
// in tests/lowering that fails once Halide no longer needs it.

#include <Halide.h>

#include <optional>

namespace saltern::generators {

// Halide's simplifier is not public. These ask it what is settled when a kernel is compiled.
Halide::Expr simplified(const Halide::Expr& value);
std::optional<int> constant_value(const Halide::Expr& value);
bool is_always(const Halide::Expr& condition);
bool is_never(const Halide::Expr& condition);

inline Halide::Expr constant_condition(bool holds) {
    return Halide::cast<bool>(Halide::Expr(holds ? 1 : 0));
}

/// Tells bounds inference that an index lies from `first` to `last` wherever it is used. Halide's `clamp`
/// would tell it the same, but also computes it, and so turns a vector's one load into a load for each lane.
Halide::Expr promised_within(const Halide::Expr& index, const Halide::Expr& first, const Halide::Expr& last);

/// An element that is only read if the condition holds, and is otherwise zero. It vectorises to one masked
/// load, where Halide's boundary conditions load lane by lane.
Halide::Expr load_if(const Halide::Expr& condition, const Halide::Expr& element);

/// The condition, hidden from bounds inference. Halide would narrow each producer's region by it, and
/// tiles would lose their constant extents.
Halide::Expr opaque(const Halide::Expr& condition);

/// An input's element, for a reduction's `where`. Halide joins a condition that reads an input in the usual
/// way to those of the innermost loop, so it could never pass over the loops that it does not depend on.
Halide::Expr for_a_condition(const Halide::ImageParam& input, const std::vector<Halide::Expr>& indices);

/// A value that is only stored if the condition holds.
Halide::Expr store_if(const Halide::Expr& condition, const Halide::Expr& value);

/// 1 or 0, as a factor. Halide turns a product with a plain choice of those back into a choice, which costs a
/// mask on every load.
Halide::Expr one_if(const Halide::Expr& condition);

}  // namespace saltern::generators
