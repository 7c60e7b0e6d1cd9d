#include "schedules/sampling.h"

#include "schedules/gpu/work_group.h"

namespace saltern::sampling {
namespace {

using namespace Halide;
using namespace schedules;

const Var element("element"), thread("thread"), block("block"), channel("channel");

/// Gives a thread to each iteration of the `outer` loops, the first of which runs fastest. Returns the level
/// inside a thread.
LoopLevel launch(Func output, std::vector<VarOrRVar> inner, const std::vector<Var>& outer, const Tiles& tiles,
                 const detail::TargetInfo& target) {
    inner.insert(inner.end(), outer.begin(), outer.end());
    const Var inside = fuse_loops(output.reorder(inner), outer, element);
    output.split(element, block, thread, target.lanes * tiles.warps, guard)
        .gpu_threads(thread)
        .gpu_blocks(block);
    return {output.never_partition_all(), inside};
}

/// A thread sums several channels of one place, which share the work of finding each term.
void sum_channels(const Axes& axes, Func output, Func sums, const RDom& terms, const Tiles& tiles,
                  const detail::TargetInfo& target) {
    const auto& [c, x, y, g, n, i, j] = axes;
    output.split(c, c, channel, tiles.channels, guard).unroll(channel);
    sums.compute_at(launch(output, {channel}, {x, y, c, g, n}, tiles, target))
        .bound_extent(c, tiles.channels)
        .unroll(c);
    bound_to_one(sums, {x, y, g, n});
    std::vector<VarOrRVar> order = {c};
    for (int axis = 0; axis < terms.dimensions(); ++axis) {
        order.emplace_back(terms[axis]);
    }
    sums.update().reorder(order).unroll(c).never_partition_all();
}

}  // namespace

void schedule_fill(Func& output, const detail::TargetInfo& target) {
    output.gpu_tile(output.args()[0], block, thread, target.lanes * target.warps, guard)
        .never_partition_all();
}

void schedule(BlendStages& stages, const Tiles& tiles, const detail::TargetInfo& target) {
    sum_channels(stages, stages.output, stages.sums, stages.window, tiles, target);
    if (constant_value(stages.window.x.extent()).value_or(INT32_MAX) <= 2) {
        stages.sums.update().unroll(stages.window.x).unroll(stages.window.y);
    }
}

/// A thread has a row of one window's cells. Its neighbours have the next windows, whose pixels mostly lie
/// next to its own.
void schedule(CompareStages& stages, const Tiles& tiles, const detail::TargetInfo& target) {
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    const int width = std::min(constant_value(stages.window.width).value_or(INT32_MAX), 10);
    const Var ii("ii");
    stages.output.split(i, i, ii, width, guard).unroll(ii);
    stages.partial.compute_at(launch(stages.output, {ii}, {x, i, j, y, g, n}, tiles, target));
    bound_to_one(stages.partial.bound_extent(i, width).unroll(i), {c, j, x, y, g, n});
    stages.partial.update().reorder(c, i, stages.vectors.x).unroll(i).never_partition_all();
}

/// A GPU gathers instead, so this is never compiled.
void schedule(ScatterStages& /*stages*/, const Tiles& /*tiles*/, const detail::TargetInfo& /*target*/) {}

void schedule(GatherStages& stages, const Tiles& tiles, const detail::TargetInfo& target) {
    sum_channels(stages, stages.output, stages.sums, stages.terms, tiles, target);
}

void schedule(BoundsStages& stages, const Tiles& tiles, const detail::TargetInfo& target) {
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    stages.extremes.compute_at(launch(stages.output.unroll(j), {j}, {x, y, g, n, i}, tiles, target));
    bound_to_one(stages.extremes, {x, y, g, n, i});
    stages.extremes.update().never_partition_all();
}

generators::Prefetches schedule(PixelStages& stages, const Tiles& tiles, const detail::TargetInfo& target) {
    std::vector<Var> outer = stages.outer();
    const auto x = std::ranges::find_if(outer, [&](const Var& loop) { return loop.same_as(stages.x); });
    std::ranges::rotate(outer, x);
    std::vector<VarOrRVar> inner(stages.unrolled.begin(), stages.unrolled.end());
    inner.insert(inner.end(), stages.inner.begin(), stages.inner.end());
    const LoopLevel in_thread = launch(stages.output, inner, outer, tiles, target);
    if (stages.positions.defined()) {
        bound_to_one(stages.positions.compute_at(in_thread), stages.positions.args());
    }
    unroll(stages.output, stages.unrolled);
    return {};
}

}  // namespace saltern::sampling
