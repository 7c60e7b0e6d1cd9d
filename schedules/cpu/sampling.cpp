#include "schedules/sampling.h"

#include "schedules/cpu/directives.h"

namespace saltern::sampling {
namespace {

using namespace Halide;
using namespace schedules;

const Var lane("lane"), chunk("chunk"), task("task");

/// A task has these windows along x, and all of them along y and in every group. They fill a cache line of
/// the origins and of the cells, and their values lie together.
constexpr int windows_in_a_task = 16;

/// Gives the stage a version for each width of register tile that divides the channels, widest first. In the
/// general one the vectors are masked.
void vectorize_channels(Stage stage, const Var& c, const Expr& channels, int vectors, int lanes) {
    const auto tile = [&](Stage version, int width) {
        version.split(c, c, lane, width, guard);
        unroll_tile(version, lane, std::min(width, lanes), {});
    };
    std::vector<int> widths = {lanes};
    if (vectors > 1) {
        widths.insert(widths.begin(), vectors * lanes);
    }
    if (lanes > 8) {
        widths.push_back(8);  // Offset groups of 8 channels are common.
    }
    for (const int width : widths) {
        if (generators::is_always(channels % width == 0)) {
            tile(stage, width);
            return;
        }
        if (const std::optional<Stage> version = specialize_on(stage, channels % width == 0)) {
            tile(*version, width);
        }
    }
    tile(stage, lanes);
}

}  // namespace

void schedule_fill(Func& output, const detail::TargetInfo& target) {
    constexpr int elements_in_a_task = 1 << 15;
    const Var x = output.args()[0];
    output.split(x, task, x, elements_in_a_task, guard).parallel(task).vectorize(x, target.lanes, guard);
}

void schedule(BlendStages& stages, const Tiles& tiles, const detail::TargetInfo& target) {
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    const RDom& window = stages.window;
    stages.output.split(x, chunk, x, windows_in_a_task, guard)
        .reorder(c, x, y, g, chunk)
        .never_partition(x, chunk);
    parallel_over(stages.output, {chunk, n}, task);

    stages.sums.compute_at(stages.output, c)
        .store_in(MemoryType::Stack)
        .bound_storage(c, tiles.channels * target.lanes);
    stages.sums.update().reorder(c, window.x, window.y);
    if (constant_value(window.x.extent()).value_or(INT32_MAX) <= 2) {
        stages.sums.update().unroll(window.x).unroll(window.y);
    }
    for (const Stage& stage : {Stage(stages.output), Stage(stages.sums), stages.sums.update()}) {
        vectorize_channels(stage, c, stages.channels, tiles.channels, target.lanes);
    }
}

void schedule(CompareStages& stages, const Tiles& /*tiles*/, const detail::TargetInfo& /*target*/) {
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    // A tile's sums share each load of the values. Five divide the usual row of ten.
    const bool is_small = constant_value(stages.window.width).value_or(INT32_MAX) <= 2 &&
                          constant_value(stages.window.height) == 2;
    const int width = is_small ? 2 : 5;
    const int height = is_small ? 2 : 1;
    const Var ii("ii"), ji("ji");
    stages.output.tile(i, j, ii, ji, width, height, guard).split(x, chunk, x, windows_in_a_task, guard);
    stages.output.reorder(ii, ji, i, j, x, y, g, chunk, n).unroll(ii).unroll(ji).never_partition_all();
    parallel_over(stages.output, {chunk, n}, task);

    for (Func* stage : {&stages.partial, &stages.sums}) {
        stage->compute_at(stages.output, i)
            .bound_extent(i, width)
            .bound_extent(j, height)
            .unroll(i)
            .unroll(j);
        bound_to_one(*stage, {x, y, g, n});
    }
    stages.partial.vectorize(c);
    stages.partial.update(0).reorder(c, i, j, stages.vectors.x).vectorize(c).unroll(i).unroll(j);
    stages.partial.update(1).reorder(c, i, j, stages.rest.x).vectorize(c).unroll(i).unroll(j);
    // Halide only adds a vector's lanes in a stage that is marked atomic. No other thread sees this one.
    stages.sums.update().atomic().vectorize(stages.lanes.x).unroll(i).unroll(j);
}

void schedule(ScatterStages& stages, const Tiles& /*tiles*/, const detail::TargetInfo& target) {
    const RDom& terms = stages.terms;
    Stage adding = stages.output.update();
    if (constant_value(terms.x.extent()).value_or(INT32_MAX) <= 2) {
        adding.unroll(terms.x).unroll(terms.y);
    }
    // A task owns a cache line of each pixel's channels, so no two add to one element.
    constexpr int line = 16;
    adding.split(stages.c, chunk, stages.c, line, guard)
        .reorder(stages.c, terms.x, terms.y, terms.z, terms.w, chunk);
    parallel_over(adding, {chunk, stages.g, stages.n}, task);
    vectorize_channels(adding, stages.c, stages.channels, line / target.lanes, target.lanes);
}

/// A CPU scatters instead, so this is never compiled.
void schedule(GatherStages& /*stages*/, const Tiles& /*tiles*/, const detail::TargetInfo& /*target*/) {}

/// It reads two numbers for each window, which is too little for vectors or threads to matter.
void schedule(BoundsStages& stages, const Tiles& /*tiles*/, const detail::TargetInfo& /*target*/) {
    stages.output.reorder(stages.j, stages.x, stages.y, stages.g, stages.n, stages.i).unroll(stages.j);
    stages.extremes.compute_at(stages.output, stages.x);
}

generators::Prefetches schedule(PixelStages& stages, const Tiles& /*tiles*/,
                                const detail::TargetInfo& target) {
    const std::vector<Var> outer = stages.outer();
    std::vector<VarOrRVar> order = {lane};
    for (const std::vector<Var>& loops : {stages.unrolled, stages.inner, outer}) {
        order.insert(order.end(), loops.begin(), loops.end());
    }
    stages.output.split(outer[0], outer[0], lane, target.lanes, guard).reorder(order).vectorize(lane);
    for (const Var& loop : stages.unrolled) {
        stages.output.unroll(loop);
    }
    if (stages.positions.defined()) {
        stages.positions.compute_at(stages.output, stages.x)
            .store_in(MemoryType::Stack)
            .bound_storage(stages.x, target.lanes);
        const std::vector<Var> axes = stages.positions.args();
        bound_to_one(stages.positions.vectorize(stages.x, target.lanes, guard),
                     {axes.begin() + 1, axes.end()});
    }
    // A task has at least a row of pixels.
    const auto x = std::ranges::find_if(outer, [&](const Var& loop) { return loop.same_as(stages.x); });
    parallel_over(stages.output, {x + 1, outer.end()}, task);

    // The processor's own prefetcher follows far fewer streams.
    generators::Prefetches prefetches;
    for (const auto& [tensor, step] : stages.planes) {
        prefetches.push_back({tensor, 3 * cast<int64_t>(step)});
    }
    return prefetches;
}

}  // namespace saltern::sampling
