#pragma once

// The power in LRN's divisor. Halide's own loses digits as its result grows, and is finite for an infinity.

#include <Halide.h>

namespace saltern::lrn {

/// omega^(-beta), for an `omega` that is positive and normal, infinite or NaN. An infinity gives the limit.
Halide::Expr inverse_power(const Halide::Expr& omega, const Halide::Expr& beta);

/// Whether beta is 0.75, which nearly all models use and which takes about half the operations.
Halide::Expr is_three_quarters(const Halide::Expr& beta);

}  // namespace saltern::lrn
