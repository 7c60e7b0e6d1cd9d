// A thread keeps one channel of one tile in registers. A warp's channels are adjacent, so accesses coalesce.

#include "schedules/convolution.h"
#include "schedules/gpu/work_group.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;
using namespace schedules;

void in_registers(Func stage, const Transform& stages, const LoopLevel& thread, int rows) {
    stage.compute_at(thread).bound_extent(stages.c, 1).bound(stages.j, 0, stages.to).bound(stages.i, 0, rows);
    bound_to_one(stage, stages.tiles);
    unroll(stage.never_partition_all(), {stages.j, stages.i});
}

/// `outer` are the loops over channels and tiles. The warps share the second loop, or for filters, which have
/// no tiles, the channel loop.
void share_out(Func output, const Transform& stages, const WorkGroup& group, const std::vector<Var>& outer) {
    const Var& deep = outer[outer.size() > 1 ? 1 : 0];
    output.split(stages.c, stages.c, group.x, group.width, guard)
        .split(deep, deep, group.y, group.height, guard);
    group.spread(output, {stages.j, stages.i}, {outer.begin(), outer.end()});
    unroll(output, {stages.j, stages.i});
    group.launch_over(output, outer);
}

}  // namespace

generators::Prefetches schedule(Transform& stages, const ImageParam& /*source*/, const Variant& variant,
                                const detail::TargetInfo& target) {
    auto& [c, j, i, tiles, from, to, across, transformed] = stages;
    const WorkGroup group{target.lanes, variant.group_y};
    std::vector<Var> outer = {c};
    outer.insert(outer.end(), tiles.begin(), tiles.end());
    share_out(transformed.bound(j, 0, to).bound(i, 0, to), stages, group, outer);
    in_registers(across, stages, LoopLevel(transformed, group.x), from);
    return {};
}

generators::Prefetches schedule(OutputStages& stages, const ImageParam& /*source*/, const Variant& variant,
                                const detail::TargetInfo& target) {
    auto& [transform, x, y, result, image] = stages;
    auto& [c, j, i, tiles, from, to, across, transformed] = transform;
    const WorkGroup group{target.lanes, variant.group_y};
    share_out(image.tile(x, y, j, i, to, to, guard), transform, group, {c, x, y, tiles[2]});
    in_registers(across, transform, LoopLevel(image, group.x), from);
    in_registers(result, transform, LoopLevel(image, group.x), to);
    for (int update = 0; update < result.num_update_definitions(); ++update) {
        unroll(result.update(update).reorder(j, i, result.rvars(update)[0]), {j, i});
    }
    return {};
}

}  // namespace saltern::convolution::winograd
