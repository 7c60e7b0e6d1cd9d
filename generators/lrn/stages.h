#pragma once

#include <Halide.h>

#include "runtime/lrn/recipe.h"

namespace saltern::lrn {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

using PerAxis = std::array<Expr, window_rank>;

struct Inputs {
    Func x;
    Func grad;  ///< Undefined in the forward.
    PerAxis before;
    PerAxis after;
    PerAxis extents;  ///< Along x, without a block's surplus lanes.
    Expr pitch;       ///< Between the window's taps along x.
    Expr gives_omega;
    Expr scale;
    Expr beta;
    Expr k;
};

/// All but the output are f32, and where windows cross blocks, their x counts channels and their z is 0.
struct Stages {
    std::vector<Var> vars = {Var("x"), Var("y"), Var("z"), Var("w"), Var("n")};
    RDom window;

    Func values{"values"};    ///< x, with zeros around it.
    Func squares{"squares"};  ///< Summed over the window.

    // For the gradient.
    Func terms{"terms"};    ///< An element's own term, and its share in its neighbours'.
    Func shares{"shares"};  ///< The latter, with zeros around them.
    Func shared{"shared"};  ///< Summed over the mirrored window.

    Func output{"normalised"};

    /// The cases that a schedule should compile apart, in the stage that takes the power.
    std::vector<Expr> cases;
};

Stages algorithm(const Inputs& inputs, const Recipe& recipe);

}  // namespace saltern::lrn
