#pragma once

// The algorithms for a sweep, and for the two small kernels that launchers use beside it.

#include <Halide.h>

#include "generators/common/epilogue.h"
#include "runtime/convolution/sweep.h"

namespace saltern::convolution {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

/// What a sum's terms are.
enum class Terms {
    product,    ///< A source value, which all columns share, times each one's weight.
    depthwise,  ///< Each column's own source value times its weight.
    overlap,    ///< Each column's own source value.
};

/// Memory, by the places of its elements.
struct Flat {
    Func elements;
    Expr length;
};

struct SweepInputs {
    BasicSweep<Expr> sweep;
    Expr scale;
    Expr keep;
    generators::Epilogue epilogue;
    Flat bias;
    Flat slopes;
    Flat source;
    Flat weights;
    Flat previous;  ///< The target, as it was.
};

/// The sum as it is written in sweep.h, into a tensor of (columns, pixels..., groups).
Func direct_algorithm(const SweepInputs& inputs);

/// Divides a number below 2^31, in a way that vectorises.
struct Reciprocal {
    Expr multiplier;
    Expr shift;
};

/// A task takes one panel of columns past a block of tiles, whose rows are consecutive pixels. So tiles are
/// full however short an image's rows are.
struct Tiling {
    Terms terms;
    int width;
    int rows;
    Expr tiles;       ///< In a task.
    Expr panel_step;  ///< For prefetching, as is the next: in the weights, and in the target.
    Expr pixel_step;
    std::array<Reciprocal, 3> by_pixels;
};

struct TiledStages {
    Var n{"n"};  ///< A column of the panel.
    Var row{"row"};
    Var tile{"tile"};
    Var task{"task"};
    Var pixel{"pixel"};  ///< Of the task's block.
    std::array<Var, 4> term = {Var("k0"), Var("k1"), Var("k2"), Var("k3")};
    RDom terms;
    RDom kept;    ///< The columns that add what the target held.
    RDom stored;  ///< n, row, tile and task.

    Func places{"places"};    ///< (pixel, task): its source, its target, and its first and last column.
    Func factors{"factors"};  ///< (n, pixel, term..., task): the source.
    Func panel{"panel"};      ///< (n, term..., task): the weights.
    Func sums{"sums"};        ///< (n, row, tile, task), as is the next.
    Func result{"result"};
    Func output{"target"};  ///< Flat. What lies between the pixels is left as it is.
};

TiledStages tiled_algorithm(const SweepInputs& inputs, const Tiling& tiling);

/// Adds each `rows_per_sum` rows into one.
struct RowSumStages {
    Var x{"x"};
    Var y{"y"};
    RDom rows;
    Func totals{"totals"};
    Func output{"row_sums"};
};

RowSumStages row_sums_algorithm(const Flat& source, const Expr& width, const Expr& scale);

}  // namespace saltern::convolution
