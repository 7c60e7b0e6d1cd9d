#pragma once

// Reading and writing tensors: 16-bit floats, and the zeros around an image.

#include <Halide.h>

#include "saltern/view.h"

namespace saltern::generators {

/// f16 and bf16 are stored as uint16 and converted with integer operations. That gives the same bits on
/// every target, whereas Halide's own bfloat16 fails on GPUs and loses NaN when it narrows.
Halide::Type storage_type(DataType type);

/// To f32, exactly.
Halide::Expr widen(const Halide::Expr& stored, DataType type);

/// From f32, to nearest with ties to even.
Halide::Expr narrow(const Halide::Expr& value, DataType type);

/// Halide assumes that nothing is NaN, so comparisons would swallow one. Its bits cannot be assumed away.
Halide::Expr is_nan_bits(const Halide::Expr& value);

/// The tensor, and zero outside `width` by `height` in its first two dimensions.
Halide::Func zero_padded(const Halide::Func& tensor, const Halide::Expr& width, const Halide::Expr& height);

/// An element that is only read if the condition holds, and is otherwise zero.
Halide::Expr load_if(const Halide::Expr& condition, const Halide::Expr& element);

/// The condition, hidden from bounds inference. Halide would narrow each producer's region by it, and
/// tiles would lose their constant extents.
Halide::Expr opaque(const Halide::Expr& condition);

/// A value that is only stored if the condition holds.
Halide::Expr store_if(const Halide::Expr& condition, const Halide::Expr& value);

}  // namespace saltern::generators
