#pragma once

// The Funcs and Vars of the matrix product that a schedule may name.

#include "generators/sampling/stages.h"
#include "runtime/deformable/contract.h"

namespace saltern::deformable {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

/// A register tile: on a GPU, a warp's.
struct Tile {
    int vectors;
    int rows;
};

struct ProductStages {
    Var lane{"lane"}, vector{"vector"}, tile{"tile"};  ///< Together these count the columns.
    Var row{"row"};
    std::vector<Var> batch = {Var("r"), Var("q"), Var("p")};
    RDom terms;
    RDom columns;          ///< (lane, vector, tile)
    Expr has_whole_tiles;  ///< Then no column needs a mask.

    Func sums{"sums"};       ///< (lane, vector, tile, row, batch...)
    Func output{"product"};  ///< (column, row, batch...), whose update stores the columns.
};

}  // namespace saltern::deformable
