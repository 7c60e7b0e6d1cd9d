#include "schedules/deformable.h"

#include "schedules/cpu/directives.h"

namespace saltern::deformable {

using namespace Halide;
using namespace schedules;

/// A task takes each tile of columns down all of its rows, so that the tile's part of `right` stays in the
/// cache.
void schedule(ProductStages& stages, const Tile& tile, const Variant& /*variant*/,
              const detail::TargetInfo& target) {
    auto& [lane, vector, each_tile, row, batch, terms, columns, has_whole_tiles, sums, output] = stages;
    const Var tile_row("tile_row"), block("block"), task("task");
    constexpr int tiles_in_a_task = 16;

    Stage storing = scatter_of(output);
    storing.split(row, row, tile_row, tile.rows, guard).split(row, block, row, tiles_in_a_task, guard);
    storing.reorder(columns.x, columns.y, tile_row, row, columns.z, block).never_partition_all();
    storing.vectorize(columns.x).unroll(columns.y).unroll(tile_row);
    parallel_over(storing, {block, batch[0], batch[1], batch[2]}, task);
    specialize_on(storing, has_whole_tiles);

    sums.compute_at(output, row)
        .bound(lane, 0, target.lanes)
        .bound(vector, 0, tile.vectors)
        .bound_extent(row, tile.rows);
    bound_to_one(sums, {each_tile, batch[0], batch[1], batch[2]});
    unroll_tile(sums, lane, target.lanes, {vector, row});
    unroll_tile(sums.update().reorder(lane, vector, row, terms.x, terms.y).never_partition_all(), lane,
                target.lanes, {vector, row});
}

}  // namespace saltern::deformable
