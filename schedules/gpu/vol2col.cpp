#include "schedules/gpu/vol2col.h"

#include "schedules/gpu/work_group.h"

namespace saltern::vol2col {

using namespace Halide;
using namespace schedules;

void schedule(PlanesStages& stages) {
    auto& [threads, planes, plane, thread, block, places, values, stored, output] = stages;
    // A thread loads a batch before it stores any, so that many loads are in flight.
    constexpr int batch = 8;
    const RVar batches("batches"), within_batch("within_batch");
    scatter_from_threads(output, stored.y, stored.z)
        .split(stored.x, batches, within_batch, batch)
        .unroll(within_batch);
    bound_to_one(values.compute_at(output, batches).bound_extent(plane, batch).unroll(plane),
                 {thread, block});
    table_in_local_memory(places, {output, stored.z}, planes, threads);
}

/// A thread sums one cell of several channels, which share the work of finding each tap.
void schedule_for_gpu(Stages& stages, const Variant& variant, const detail::TargetInfo& target) {
    constexpr int channels = 4;
    const std::vector<Var>& vars = stages.vars;
    const Var& c = vars[6];
    const Var cell("cell"), thread("thread"), channel("channel"), block("block");
    Func output = stages.output;
    output.split(c, c, channel, channels, guard)
        .reorder(channel, vars[0], vars[1], vars[2], vars[3], vars[4], vars[5], c);
    const Var element = fuse_loops(output.unroll(channel), vars, cell);
    output.split(cell, block, thread, target.lanes * variant.group_y, guard)
        .gpu_threads(thread)
        .gpu_blocks(block);
    output.never_partition_all();
    for (const Expr& usual : stages.cases) {
        specialize_on(output, usual);
    }

    stages.sums.compute_at(output, element).bound_extent(c, channels).unroll(c);
    bound_to_one(stages.sums, {vars[0], vars[1], vars[2], vars[3], vars[4], vars[5], vars[7]});
    stages.sums.update()
        .reorder(c, stages.taps.x, stages.taps.y, stages.taps.z)
        .unroll(c)
        .never_partition_all();
}

}  // namespace saltern::vol2col
