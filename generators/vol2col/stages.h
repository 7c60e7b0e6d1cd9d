#pragma once

// The Funcs and Vars that a schedule may name. Both tensors have the axes (x, y, z, i, j, k, c, n). In col
// the first three are outputs, and the next three taps. In the volume's lattice they are cells and phases.

#include <Halide.h>

#include "runtime/vol2col/contract.h"

namespace saltern::vol2col {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

struct Stages {
    std::vector<Var> vars = {Var("x"), Var("y"), Var("z"), Var("i"), Var("j"), Var("k"), Var("c"), Var("n")};

    // Only col2vol has these.
    RDom taps;  ///< The taps that meet a phase.
    Func sums{"sums"};
    std::vector<Expr> cases;  ///< The conditions on which a schedule should specialise.

    Func output{"gathered"};
};

/// On a GPU, a work-group copies a stretch of each of several planes of col. A plane has all the outputs of
/// one tap of one channel.
struct PlanesStages {
    int threads;
    int planes = 32;

    Var plane{"plane"};
    Var thread{"thread"};
    Var block{"block"};

    Func places{"places"};  ///< (plane, block): where a plane starts in each tensor, and which outputs meet
                            ///< the volume.
    Func values{"values"};  ///< (plane, thread, block)
    RDom stored = {};       ///< It has the axes of `values`.
    Func output{"gathered"};
};

}  // namespace saltern::vol2col
