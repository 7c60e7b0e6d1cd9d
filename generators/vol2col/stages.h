#pragma once

// Both tensors have the axes (x, y, z, i, j, k, c, n). In col the first three are outputs, and the next three
// taps. In the volume's lattice they are cells and phases.

#include <Halide.h>

#include "runtime/vol2col/recipe.h"

namespace saltern::vol2col {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

using PerAxis = std::array<Expr, 3>;  ///< x, y, z

struct Inputs {
    std::array<BasicGeometry<Expr>, 3> geometry;
    Func source;
    PerAxis inner;  ///< The source's extents: its first three, and its next three.
    PerAxis outer;

    // For col2vol.
    Func start;
    Expr accumulate;
    Expr average;
};

struct Stages {
    std::vector<Var> vars = {Var("x"), Var("y"), Var("z"), Var("i"), Var("j"), Var("k"), Var("c"), Var("n")};

    // For col2vol.
    RDom taps;  ///< Those that meet a phase.
    Func sums{"sums"};
    std::vector<Expr> cases;  ///< What a schedule should compile apart.

    Func output{"gathered"};
};

Stages vol2col_algorithm(const Inputs& inputs, const Recipe& recipe);
Stages col2vol_algorithm(const Inputs& inputs, const Recipe& recipe);

}  // namespace saltern::vol2col
