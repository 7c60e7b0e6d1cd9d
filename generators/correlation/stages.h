#pragma once

// Correlation's algorithms, as named stages for schedules to arrange. A stage that a method does not
// have is undefined.

#include <Halide.h>

#include "generators/common/epilogue.h"
#include "runtime/correlation/geometry.h"
#include "runtime/correlation/recipe.h"

namespace saltern::correlation {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

using AxisExprs = BasicAxis<Expr>;

/// A piece's geometry, as constants or as the kernel's arguments.
struct Shape {
    AxisExprs x = {};
    AxisExprs y = {};
    Expr channels;
    Expr is_product;
    Expr scale;
};

struct Vars {
    Var x{"x"};
    Var y{"y"};          ///< A row, or in an output, its index within a phase.
    Var phase{"phase"};  ///< Rows a displacement step apart have the same phase, and only meet each other.
    Var v{"v"};          ///< Horizontal displacement.
    Var u{"u"};          ///< Vertical displacement.
    Var c{"c"};
    Var g{"g"};
    Var n{"n"};
};

struct ForwardInputs {
    Func a;       ///< (x, y, c, g, n)
    Func b;       ///< (x, y, c, g, n)
    Func slopes;  ///< (v, u, g)
    generators::Epilogue epilogue;
};

struct ForwardStages : Vars {
    Func a_packed;  ///< (x, y, c, phase, g, n): a on the lattice, with its zeros.
    Func b_packed;  ///< Likewise, from the first displacement on.
    Func costs;     ///< (x, y, phase, v, u, g, n): the sum over `terms`.
    Func columns;   ///< Costs summed down a window.
    Func sums;      ///< Columns summed across it.
    Func result;    ///< Scaled and activated.
    Func output;    ///< (x, y, phase, v, u, g, n)
    RDom terms;     ///< Channels; in the direct method, the window's taps and then the channels.
    RDom down;
    RDom across;
};

ForwardStages forward_algorithm(const Recipe& recipe, const Shape& shape, const ForwardInputs& inputs);

/// Both gradients are one computation, on the image that the gradient is for and the other one.
struct BackwardInputs {
    Expr of_b;
    Expr accumulate;
    Func grad;      ///< (x, y, v, u, g, n)
    Func own;       ///< (x, y, c, g, n)
    Func other;     ///< (x, y, c, g, n)
    Func previous;  ///< (x, y, c, g, n): earlier pieces' result.
};

struct BackwardStages : Vars {
    Var i{"i"};      ///< A row within its tile.
    Var sub{"sub"};  ///< A pixel row within a lattice row.

    Func own_packed;    ///< (x, y, c, phase, g, n): on the lattice, with its zeros.
    Func other_packed;  ///< Likewise, from the first displacement on.
    Func columns;       ///< (x, y, v, u, g, n): grad summed over the windows above a lattice point.
    Func covering;      ///< (x, y, v, u, g, n): grad summed over all windows that cover it.
    Func weights;       ///< (x, i, v, u, y, phase, g, n): for row i of tile y and the u-th row that it meets.
    Func sums;          ///< (x, i, c, y, phase, g, n): the sum over `terms`.
    Func spread;        ///< The same by pixel, with zeros between the lattice points of a row.
    Func output;        ///< (x, sub, y, phase, c, g, n)
    RDom terms;         ///< Horizontal displacements, then the other image's rows.
    RDom down;
    RDom across;  ///< In the direct method, the whole window.
};

BackwardStages backward_algorithm(const Recipe& recipe, const Shape& shape, const BackwardInputs& inputs);

}  // namespace saltern::correlation
