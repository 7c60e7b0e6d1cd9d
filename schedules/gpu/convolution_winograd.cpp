// A thread keeps one channel of one tile in registers. A warp's channels are adjacent, so accesses coalesce.

#include "schedules/convolution.h"
#include "schedules/gpu/work_group.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;
using namespace schedules;

void in_registers(Func stage, const Transform& stages, const LoopLevel& thread, int width) {
    stage.compute_at(thread)
        .bound_extent(stages.c, 1)
        .bound(stages.j, 0, width)
        .bound(stages.i, 0, stages.rows);
    bound_to_one(stage, stages.tiles);
    unroll(stage.never_partition_all(), {stages.j, stages.i});
}

/// A group's warps take neighbouring tiles. Returns the level of a thread.
LoopLevel share_out(Func output, const Transform& stages, const WorkGroup& group) {
    const auto& [c, j, i, tiles, from, to, rows, down, transformed] = stages;
    std::vector<Var> outer = {c};
    outer.insert(outer.end(), tiles.begin(), tiles.end());
    output.bound(j, 0, to).bound(i, 0, rows);
    output.split(c, c, group.x, group.width, guard).split(tiles[0], tiles[0], group.y, group.height, guard);
    group.spread(output, {j, i}, {outer.begin(), outer.end()});
    unroll(output, {j, i});
    group.launch_over(output, outer);
    const LoopLevel thread(output, group.x);
    in_registers(down, stages, thread, from);
    return thread;
}

}  // namespace

generators::Prefetches schedule(InputStages& stages, const generators::Prefetch& /*next_tile*/,
                                const Variant& variant, const detail::TargetInfo& target) {
    share_out(stages.transform.transformed, stages.transform, {target.lanes, variant.group_y});
    return {};
}

generators::Prefetches schedule(OutputStages& stages, const Variant& variant,
                                const detail::TargetInfo& target) {
    auto& [transform, result, output] = stages;
    in_registers(result, transform, share_out(output, transform, {target.lanes, variant.group_y}),
                 transform.to);
    for (int update = 0; update < result.num_update_definitions(); ++update) {
        unroll(result.update(update).reorder(transform.j, transform.i, result.rvars(update)[0]),
               {transform.j, transform.i});
    }
    return {};
}

}  // namespace saltern::convolution::winograd
