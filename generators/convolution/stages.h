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
    int width;                       ///< The columns of a tile, and of a panel.
    int rows;                        ///< The pixels of a tile.
    Expr tiles;                      ///< The tiles of a task.
    Expr panel_step;                 ///< The distance from one panel of the weights to the next.
    BasicOffsets<Expr> pixel_steps;  ///< The distances from one pixel to the next.
    Expr has_whole_rows;             ///< Whether no columns are cut from a row's first and last pixels.
};

struct SweepStages {
    Var n{"n"};  ///< A column of the panel.
    Var row{"row"};
    Var tile{"tile"};
    Var task{"task"};
    Var pixel{"pixel"};  ///< It counts through all the rows of a task's tiles.
    std::array<Var, 4> term = {Var("k0"), Var("k1"), Var("k2"), Var("k3")};
    RDom terms;
    RDom stored;  ///< Its x, y, z and w are the column, the row, the tile and the task.

    /// (pixel, task): the source's offset, the distances to the target's and the addend's, and the range of
    /// columns.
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

struct ActivateStages {
    std::vector<Var> vars = {Var("c"), Var("x"), Var("y"), Var("z"), Var("n")};
    Func result{"result"};
    Func output{"activated"};
};

/// A task of the sliding kernel takes some rows of one plane. Its tile is a vector of channels by some pixels
/// of some rows.
struct SlidingStages {
    Var lane{"lane"};
    Var pixel{"pixel"};
    Var row{"row"};
    Var tap_x{"tap_x"};
    Var tap_y{"tap_y"};
    /// Where a tile is: its vector of channels, its places along y in the task and along x, and the task.
    std::vector<Var> tile = {Var("vector"), Var("tile_y"), Var("tile_x"), Var("task")};

    RDom terms;   ///< The steps along x, the group's turns, the steps along y, and the taps along z.
    RDom stored;  ///< The lane, the pixel, the row, and then the tile's Vars.
    /// (step along x, pixel, tile_x): the offset in a source row, and the bits to keep.
    Func columns{"columns"};
    Func weights{"taps"};   ///< (lane, tap_x, tap_y, turn, z tap, vector)
    Func sums{"sums"};      ///< (lane, pixel, row, tile...)
    Func result{"result"};  ///< The sums after the post-ops.
    Func output{"target"};
};

namespace grid {

/// A thread sums a tile of `rows` by `columns`. Each table of places has a `Place` of grid_places.h for each
/// entry.
struct ProductStages {
    int rows = 1;
    int columns = 1;

    Var i{"i"};  ///< A row of the thread's tile.
    Var j{"j"};
    Var thread{"thread"};
    Var block{"block"};
    Var entry{"entry"};
    Var k{"k"};  ///< A term within its slice.
    Var slice{"slice"};
    Var chunk{"chunk"};  ///< It has a slice for each term of a slice, and so a term for each thread.

    Func row_places{"row_places"};  ///< (entry, block), or in the direct method, (i, thread, block)
    // Only the blocked method has these four.
    Func column_places{"column_places"};  ///< (entry, block)
    Func term_places{"term_places"};      ///< (entry, chunk, block)
    Func operands{
        "operands"};  ///< (entry, k, slice, chunk, block): the left's rows, then the right's columns.
    RDom fetches;     ///< Each thread's share of `operands`, and the thread.

    RDom terms;                 ///< A slice's terms, the slices, and in the blocked method, the chunks.
    Func sums{"sums"};          ///< (i, j, thread, block)
    Func own_rows{"own_rows"};  ///< (i, thread, block): what a thread's stores need of its rows' places.
    Func own_columns{"own_columns"};  ///< (j, thread, block)
    Func result{"result"};            ///< The sums after the post-ops.
    RDom stored;                      ///< It has the axes of `result`.
    Func output{"target"};
};

struct JoinStages {
    Var thread{"thread"};
    Var block{"block"};
    RDom parts;             ///< Some parts whose loads are in flight together, and the rounds of those.
    Func shares{"shares"};  ///< (thread, block): the sum of a thread's parts.
    RDom sharers;
    Func totals{"totals"};  ///< (thread, block)
    Func result{"result"};  ///< The totals after the post-ops.
    RDom stored;
    Func output{"target"};
};

}  // namespace grid

namespace winograd {

/// A matrix applied down each patch's columns, and then along its rows.
struct Transform {
    Var c{"c"};  ///< A channel, or a filter.
    Var j{"j"};  ///< The position within a tile along x. `i` is that along y.
    Var i{"i"};
    std::vector<Var> tiles = {Var("tile_x"), Var("tile_y"), Var("z"), Var("n")};
    int from = 0;  ///< A tile's width before the transform. `to` is its width afterwards.
    int to = 0;
    int rows = 0;  ///< Its height afterwards.

    /// (c, j, i, tiles...): transformed down the columns only. `transformed` has the same axes.
    Func down{"down"};
    Func transformed{"transformed"};
};

struct InputStages {
    Transform transform;
    Func inside{"inside"};    ///< (j, i, tiles...): 1 for a pixel within the image, and otherwise 0.
    Func patches{"patches"};  ///< (c, j, i, tiles...)
};

struct OutputStages {
    Transform transform;
    Func result{"result"};  ///< The patches after the post-ops.
    Func output{"patches"};
};

/// In a grid, a transform's `c` counts the threads, and it has no tiles.
struct ToPointsStages {
    Func patches;
    Transform transform;
};

struct FromPointsStages {
    Transform transform;
    Func result{"result"};  ///< The patches after the post-ops.
    RDom stored = {};       ///< A patch's columns and rows, and the thread.
    Func output{"image"};
};

}  // namespace winograd

}  // namespace saltern::convolution
