#include "schedules/lookup.h"

#include "schedules/cpu/directives.h"

namespace saltern::lookup {

using namespace Halide;
using namespace schedules;

/// The tile's pixels are the lanes, so no sum has to be added across a vector.
generators::Prefetches schedule(BoxStages& stages, const ImageParam& tile, const Variant& variant,
                                const detail::TargetInfo& target) {
    const auto& [c, x, y, g, n, i, j] = static_cast<const sampling::Axes&>(stages);
    const Var &pixel = stages.pixel, &position = stages.position;
    const Var in_tile("in_tile");
    const int pixels = variant.tile_width * variant.tile_height;

    stages.output.vectorize(x, variant.tile_width, guard).reorder(i, j, x, y).never_partition_all();
    stages.output.specialize(stages.output.output_buffer().dim(0).extent() == variant.tile_width);

    stages.packed.compute_root()
        .bound(x, 0, variant.tile_width)
        .bound(y, 0, variant.tile_height)
        .vectorize(x)
        .unroll(y);

    stages.products.compute_root()
        .bound(pixel, 0, pixels)
        .split(position, position, in_tile, variant.positions, round_up);
    unroll_tile(stages.products.never_partition_all(), pixel, target.lanes, {in_tile});
    stages.sums.compute_at(stages.products, position);
    unroll_tile(stages.sums, pixel, target.lanes, {position});
    unroll_tile(stages.sums.update().reorder(pixel, position, stages.channels.x).never_partition_all(), pixel,
                target.lanes, {position});
    // Each channel of the tile is in a plane of its own.
    return {{tile.name(), 8 * cast<int64_t>(tile.dim(2).stride())}};
}

}  // namespace saltern::lookup
