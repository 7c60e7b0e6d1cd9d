#pragma once

// The Funcs and Vars of the kernels on windows that a schedule may name.

#include <Halide.h>

#include "runtime/sampling/contract.h"

namespace saltern::sampling {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

/// x and y count windows, or in an image, pixels.
struct Axes {
    Var c{"c"}, x{"x"}, y{"y"}, g{"g"}, n{"n"};
    Var i{"i"}, j{"j"};  ///< A window's cells along x and y.
};

struct BlendStages : Axes {
    Expr channels;
    RDom window;
    Func sums{"sums"};       ///< (c, x, y, g, n)
    Func output{"blended"};  ///< The same.
};

struct CompareStages : Axes {
    Size<Expr> window;
    /// Each lane has a sum of its own. The first update has the whole vectors of channels, and the second any
    /// that are left.
    Func partial{"partial"};  ///< (c, i, j, x, y, g, n)
    RDom vectors, rest, lanes;
    Func sums{"sums"};        ///< (i, j, x, y, g, n)
    Func output{"compared"};  ///< (x, y, g, n, i, j)
};

struct ScatterStages : Axes {
    Expr channels;
    RDom terms;                ///< (i, j, x, y)
    Func output{"scattered"};  ///< (c, x, y, g, n)
};

struct GatherStages : Axes {
    RDom terms;               ///< (window in its run, run in its band, band, y)
    Func sums{"sums"};        ///< (c, x, y, g, n)
    Func output{"gathered"};  ///< The same.
};

struct BoundsStages : Axes {
    Func extremes{"extremes"};  ///< (x, y, g, n, i): the least and the greatest.
    Func output{"bounded"};     ///< (x, y, g, n, i, j), where i is left or top, and j least or greatest.
};

/// A family's kernel that has one stage and little arithmetic. A CPU's vectors lie along the output's first
/// axis, and a GPU's threads along x. Each goes through all of the two lists' axes, and works out
/// `positions` once for them.
struct PixelStages : Axes {
    explicit PixelStages(const std::string& name) : output(name) {}

    Func positions{"positions"};  ///< Over x and some of the outer axes, unless the kernel has none.
    Func output;
    std::vector<Var> unrolled;
    std::vector<Var> inner;

    /// A tensor of which it touches a short row in each of many planes, and the distance between those.
    struct Planes {
        std::string tensor;
        Expr step;
    };
    std::vector<Planes> planes;

    /// The output's other axes.
    [[nodiscard]] std::vector<Var> outer() const {
        std::vector<Var> axes = output.args();
        std::erase_if(axes, [&](const Var& axis) {
            const auto is_it = [&](const Var& other) { return other.same_as(axis); };
            return std::ranges::any_of(unrolled, is_it) || std::ranges::any_of(inner, is_it);
        });
        return axes;
    }
};

}  // namespace saltern::sampling
