#pragma once

// This is LRN's algorithm, which the fused and the staged method both schedule. Its window lies along the
// kernel's innermost axes, whichever of the problem's those are.

#include "generators/lrn/kernel_layout.h"
#include "generators/lrn/stages.h"

namespace saltern::lrn {

struct Coefficients {
    Expr scale;
    Expr beta;
    Expr k;
};

Stages sliding_forward(const KernelLayout& layout, const Coefficients& coefficients, const Func& x,
                       const Expr& gives_omega);

Stages sliding_backward(const KernelLayout& layout, const Coefficients& coefficients, const Func& x,
                        const Func& grad);

}  // namespace saltern::lrn
