#include "schedules/deformable.h"

#include "schedules/gpu/work_group.h"

namespace saltern::deformable {

using namespace Halide;
using namespace schedules;

/// A thread's columns lie a warp apart, so each load of `right` coalesces. The warp shares its rows, so each
/// load of `left` is one word. Both come through the cache, and no thread waits at a barrier.
void schedule(ProductStages& stages, const Tile& tile, const Variant& variant,
              const detail::TargetInfo& /*target*/) {
    auto& [lane, vector, each_tile, row, batch, terms, columns, has_whole_tiles, sums, output] = stages;
    const Var tile_row("tile_row"), warp("warp"), block("block");

    Stage storing = scatter_from_threads(output, columns.x, columns.z);
    storing.split(row, row, tile_row, variant.warps * tile.rows, guard)
        .split(tile_row, warp, tile_row, tile.rows);
    storing.reorder(columns.y, tile_row, columns.x, warp, row, batch[0], batch[1], batch[2], columns.z)
        .unroll(columns.y)
        .unroll(tile_row)
        .gpu_threads(warp);
    fuse_loops(storing, {row, batch[0], batch[1], batch[2]}, block);
    storing.gpu_blocks(block).never_partition_all();

    sums.compute_at(output, columns.x).bound(vector, 0, tile.vectors).bound_extent(row, tile.rows);
    bound_to_one(sums, {lane, each_tile, batch[0], batch[1], batch[2]});
    unroll(sums, {vector, row});
    unroll(sums.update().reorder(lane, vector, row, terms.x, terms.y).never_partition_all(), {vector, row});
}

}  // namespace saltern::deformable
