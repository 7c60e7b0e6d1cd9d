#pragma once

// The Funcs and Vars of a tile's product with its box that a schedule may name.

#include "generators/sampling/stages.h"
#include "runtime/lookup/contract.h"

namespace saltern::lookup {

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

struct BoxStages : sampling::Axes {
    Var pixel{"pixel"};        ///< Counts through the tile, row by row.
    Var position{"position"};  ///< The same through the box.
    RDom channels;

    Func packed{"packed"};      ///< (x, y, c): the tile, filled up with zeros.
    Func sums{"sums"};          ///< (pixel, position)
    Func products{"products"};  ///< The same.
    Func output{"picked"};      ///< (x, y, i, j)
};

}  // namespace saltern::lookup
