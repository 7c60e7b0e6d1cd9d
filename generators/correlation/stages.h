#pragma once

// The Funcs and Vars that a schedule may name. A stage that a method does not have is undefined.

#include <Halide.h>

#include "runtime/correlation/contract.h"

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

    /// Lets a structured binding name just the Vars of a derived struct.
    [[nodiscard]] const Vars& vars() const { return *this; }

    [[nodiscard]] std::vector<Var> cost_vars() const { return {x, y, phase, v, u, g, n}; }
};

struct ForwardStages : Vars {
    Func a_packed;  ///< (x, y, c, phase, g, n): a on the lattice, with its zeros.
    Func b_packed;  ///< The same axes for b, starting at the first displacement.
    Func costs;     ///< (x, y, phase, v, u, g, n): the sum over `terms`.
    Func columns;   ///< Costs summed down a window.
    Func sums;      ///< Column sums summed across the window.
    Func result;    ///< The totals, scaled and activated.
    Func output;    ///< (x, y, phase, v, u, g, n)
    RDom terms;     ///< Channels; in the direct method, the window's taps and then the channels.
    RDom down;
    RDom across;
};

struct BackwardStages : Vars {
    Var i{"i"};      ///< A row within its tile.
    Var sub{"sub"};  ///< A pixel row within a lattice row.

    Func own_packed;    ///< (x, y, c, phase, g, n): on the lattice, with its zeros.
    Func other_packed;  ///< The same axes for the other image, starting at the first displacement.
    Func columns;       ///< (x, y, v, u, g, n): grad summed over the windows above a lattice point.
    Func covering;      ///< (x, y, v, u, g, n): grad summed over all windows that cover it.
    Func weights;       ///< (x, i, v, u, y, phase, g, n): for row i of tile y and the u-th row that it meets.
    Func sums;          ///< (x, i, c, y, phase, g, n): the sum over `terms`.
    Func spread;        ///< `sums` by pixel, with zeros between the lattice points of a row.
    Func output;        ///< (x, sub, y, phase, c, g, n)
    RDom terms;         ///< Horizontal displacements, then the other image's rows.
    RDom down;
    RDom across;  ///< In the direct method, the whole window.
};

namespace quads {

/// A thread sums a quad of pixels, for `depth` displacements or, in a gradient, channels.
struct Stages {
    Block shape;
    int depth;

    Var e{"e"};  ///< A pixel of the quad.
    Var d{"d"};
    Var thread{"thread"};
    Var block{"block"};
    Var entry{"entry"};
    Var slice{"slice"};
    Var turn{"turn"};

    int entries = 0;
    Func operands{"operands"};  ///< (entry, slice, block): what a slice of the sum needs of both tensors.
    RDom fetches = {};          ///< Each thread's share of `operands`, and the thread.
    RDom terms = {};            ///< A thread's terms in a slice, and the slices.
    Func sums{"sums"};          ///< (e, d, thread, block)

    // Only the forward has these. Its threads exchange their sums, so as to store adjacent costs.
    int place_count = 0;
    Func places{"places"};  ///< (entry, thread, block): the pixels that a thread fetches.
    Func result{"result"};  ///< (e, turn, thread, block): the costs that a thread stores. Here, e counts all
                            ///< a turn's pixels.

    RDom stored = {};  ///< It has the axes of `result`, or in a gradient, of `sums`.
    Func output{"target"};
};

}  // namespace quads

}  // namespace saltern::correlation
