#pragma once

// The Funcs and Vars of the sliding window that a schedule may name.

#include <Halide.h>

#include "runtime/lrn/contract.h"

namespace saltern::lrn {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

/// All but the output are f32. Where windows cross blocks, their x counts channels and their z is 0.
struct Stages {
    std::vector<Var> vars = {Var("x"), Var("y"), Var("z"), Var("w"), Var("n")};
    RDom window;

    Func values{"values"};    ///< x, with zeros around it.
    Func squares{"squares"};  ///< The squares of x, summed over the window.

    // Only the gradient has these three.
    Func terms{"terms"};            ///< An element's own term, and its share in its neighbours'.
    Func shares{"shares"};          ///< The shares from `terms`, with zeros around them.
    Func share_sums{"share_sums"};  ///< The shares, summed over the mirrored window.

    Func output{"normalised"};

    /// The conditions on which a schedule should specialise the stage that takes the power.
    std::vector<Expr> cases;
};

}  // namespace saltern::lrn
