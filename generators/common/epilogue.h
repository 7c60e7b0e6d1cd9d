#pragma once

// The activation that a forward pass applies to its results.

#include <Halide.h>

#include "saltern/activation.h"

namespace saltern::generators {

struct Epilogue {
    Halide::Expr kind;  ///< An `Activation::Kind`.
    Halide::Expr slope;
    Halide::Expr limit;

    [[nodiscard]] Halide::Expr is(Activation::Kind wanted) const { return kind == static_cast<int>(wanted); }

    /// The activation of `z`, for a constant kind. `channel_slope` is prelu's.
    [[nodiscard]] Halide::Expr of(const Halide::Expr& z, const Halide::Expr& channel_slope) const;

    /// Applies an activation whose kind may be chosen at run time. Each step that some kind takes becomes an
    /// `update_if` of `result`. So a kind costs nothing when it is not asked for, and the loops that feed
    /// `result` are not compiled again for it.
    void apply(Halide::Func& result, const Halide::Expr& channel_slope) const;

    /// The same in far less code, for just relu, relux and leaky_relu.
    void apply_piecewise_linear(Halide::Func& result) const;
};

/// Gives `result` a new value if the condition holds, in an update over a one-point domain of that name.
/// That compiles to one branch around a whole tile.
void update_if(Halide::Func& result, const Halide::Expr& condition, const Halide::Expr& value,
               const std::string& name);

}  // namespace saltern::generators
