#pragma once

// The Funcs and Vars that a schedule may name.

#include <Halide.h>

#include "runtime/convolution/contract.h"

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

/// A sweep's task multiplies a block of register tiles by one panel of the weights. A tile's rows are
/// consecutive pixels, so tiles are full however short an image's rows are.
struct Tiling {
    Terms terms;
    int width;        ///< The columns of a tile, and of a panel.
    int rows;         ///< The pixels of a tile.
    Expr tiles;       ///< The tiles of a task.
    Expr panel_step;  ///< The distance from one panel of the weights to the next.
    Expr pixel_step;  ///< The distance from one pixel of the target to the next.
};

struct SweepStages {
    Var n{"n"};  ///< A column of the panel.
    Var row{"row"};
    Var tile{"tile"};
    Var task{"task"};
    Var pixel{"pixel"};  ///< It counts through all the rows of a task's tiles.
    std::array<Var, 4> term = {Var("k0"), Var("k1"), Var("k2"), Var("k3")};
    RDom terms;
    RDom addend_columns;  ///< The columns that a pixel has, if there is an addend.
    RDom stored;          ///< Its x, y, z and w are the column, the row, the tile and the task.

    /// (pixel, task): the source's offset, the distance from that to the target's, and the range of columns.
    Func pixel_offsets{"pixel_offsets"};
    Func source_values{"source_values"};  ///< (n, pixel, term..., task)
    Func panel{"panel"};                  ///< (n, term..., task): the weights.
    Func sums{"sums"};                    ///< (n, row, tile, task)
    Func result{"result"};                ///< (n, row, tile, task): the sums after the post-ops.
    Func output{"target"};                ///< It is flat, and what lies between the pixels is left as it is.
};

/// Adds each `rows_per_sum` rows into one.
struct RowSumStages {
    Var x{"x"};
    Var y{"y"};
    RDom rows;
    Func totals{"totals"};
    Func output{"row_sums"};
};

namespace winograd {

/// A matrix applied along each tile's rows, and then down its columns.
struct Transform {
    Var c{"c"};  ///< A channel, or a filter.
    Var j{"j"};  ///< The position within a tile along x. `i` is that along y.
    Var i{"i"};
    std::vector<Var> tiles = {};  ///< x, y and the batch. Filters have none.
    int from = 0;                 ///< A tile's side before the transform. `to` is its side afterwards.
    int to = 0;

    /// (c, j, i, tiles...): transformed along the rows only. `transformed` has the same axes.
    Func across{"across"};
    Func transformed{"transformed"};
};

struct OutputStages {
    Transform transform;
    Var x{"x"};
    Var y{"y"};
    Func result{"result"};  ///< The tiles with the bias and the activation applied.
    Func image{"image"};    ///< (c, x, y, n)
};

}  // namespace winograd

}  // namespace saltern::convolution
