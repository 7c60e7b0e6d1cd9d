#pragma once

// The power in LRN's divisor. Halide's own loses digits as its result grows, and is finite for an infinity.

#include <Halide.h>

namespace saltern::lrn {

/// For `omega` that is positive and normal, infinite or NaN. An infinity gives the limit.
Halide::Expr to_minus(const Halide::Expr& beta, const Halide::Expr& omega);

/// The same for the usual beta, in about half the operations.
Halide::Expr to_minus_three_quarters(const Halide::Expr& omega);

}  // namespace saltern::lrn
