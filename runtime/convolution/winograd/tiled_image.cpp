#include "runtime/convolution/winograd/tiled_image.h"

namespace saltern::convolution::winograd {

using namespace detail;

TiledPiece::TiledPiece(const Tiling& tiling, const Box& piece)
    : tiling_(tiling),
      piece_(piece),
      positions_(per_axis([&](int axis) { return tiling.axes[axis].positions(piece[1 + axis]); })) {}

Dims TiledPiece::shape(int64_t channels) const {
    const auto [z, y, x] =
        per_axis([&](int axis) { return tiling_.axes[axis].tiles(positions_[axis].count); });
    return {tiling_.shape->points(), piece_[0].count, z, y, x, channels};
}

Dims TiledPiece::source_shape(int64_t channels) const {
    const auto [z, y, x] =
        per_axis([&](int axis) { return tiling_.axes[axis].source_tiles(positions_[axis].count); });
    return {tiling_.shape->points(), piece_[0].count, z, y, x, channels};
}

void TiledPiece::transform_source(Run& run, const Transforms& transforms, const ConstView& image,
                                  const Box& window, const View& tiles) const {
    const int64_t channels = image.shape[4];
    const Indices phases = per_axis([&](int axis) { return tiling_.axes[axis].source_phases(); });
    for_each_residue(tiles, [&](const View& own, const Indices& first) {
        // Phases go in rising order, so each overwrites what a vector of too few channels left in its place.
        for_each_index(phases, [&](const Indices& phase, int64_t number) {
            const Sampling from = per_axis([&](int axis) {
                Range sources = tiling_.axes[axis].sources(first[axis], phase[axis]);
                sources.begin -= window[1 + axis].begin;
                return sources;
            });
            transforms.input(run, image, from, tiling_.axes[tiling_.main_axis].filtering().outputs,
                             slice(own, 5, {number * channels, channels}));
        });
    });
}

Sampling TiledPiece::targets(const Indices& first_positions, const Indices& phase) const {
    return per_axis([&](int axis) {
        Range targets = tiling_.axes[axis].targets(first_positions[axis], phase[axis]);
        targets.begin -= piece_[1 + axis].begin;
        return targets;
    });
}

AxisMappings in_cells(const Tiling& tiling, AxisMappings axes) {
    for (int axis = 0; axis < 3; ++axis) {
        axes[1 + axis] = axes[1 + axis].in_cells(tiling.axes[axis].cell());
    }
    return axes;
}

TiledPiece largest_piece(const Tiling& tiling, const Pieces& pieces) {
    Box box = {Range{0, pieces.longest(0)}};
    for (int axis = 0; axis < 3; ++axis) {
        box[1 + axis] = {0, pieces.longest(1 + axis) + tiling.axes[axis].target_phases() - 1};
    }
    return {tiling, box};
}

std::string name_of(const TileShape& shape) {
    const auto [outputs, taps] = shape.along;
    return shape.axes == 1 ? concat("F(", outputs, ",", taps, ")")
                           : concat("F(", outputs, "x", outputs, ",", taps, "x", taps, ")");
}

}  // namespace saltern::convolution::winograd
