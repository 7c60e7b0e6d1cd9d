#pragma once

// The one method sees the volume as a lattice of cells and phases, on which a tap's positions are adjacent at
// any stride. So it moves whole rows, and never divides a vector of indices.

#include "generators/common/storage.h"
#include "generators/vol2col/stages.h"

namespace saltern::vol2col {

/// The axes are x, y and z, in that order.
using AxisGeometries = std::array<BasicGeometry<Expr>, 3>;

Stages columns_from_lattice(const AxisGeometries& geometry, const Halide::ImageParam& lattice);

struct Accumulation {
    Expr average;
    Expr accumulate;
    Func start;
};

Stages lattice_from_columns(const AxisGeometries& geometry, const Halide::ImageParam& col,
                            const generators::Storage& storage, const Accumulation& accumulation);

}  // namespace saltern::vol2col
