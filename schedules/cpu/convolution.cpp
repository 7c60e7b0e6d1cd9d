#include "schedules/cpu/convolution.h"

#include "schedules/cpu/directives.h"

namespace saltern::convolution {

using namespace Halide;
using namespace schedules;

void schedule_for_cpu(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target) {
    auto& [n, row, tile, task, pixel, term, terms, stored, pixel_offsets, source_values, panel, sums, result,
           output] = stages;
    const RVar &column = stored.x, &each_tile = stored.z, &each_task = stored.w;
    const int lanes = target.lanes;

    Stage storing = scatter_of(output);
    storing.parallel(each_task)
        .vectorize(column, lanes)
        .unroll(column)
        .unroll(stored.y)
        .never_partition_all();
    // To work out each pixel's masks takes as long as eight terms do.
    specialize_on(storing, tiling.has_whole_rows);

    pixel_offsets.compute_at(output, each_task)
        .store_in(MemoryType::Stack)
        .bound_storage(pixel, max_block_pixels);
    pixel_offsets.vectorize(pixel, lanes, round_up);

    // The sums stay in registers. So does the tile through its post-ops, each of which is one branch.
    for (Func* stage : {&sums, &result}) {
        stage->compute_at(output, each_tile).bound(n, 0, tiling.width).bound(row, 0, tiling.rows);
        bound_to_one(*stage, {tile, task});
        unroll_tile(*stage, n, lanes, {row});
    }
    // This is the microkernel: each term updates the whole tile.
    unroll_tile(sums.update().reorder(n, row, terms.x, terms.y, terms.z, terms.w), n, lanes, {row});
    unroll_updates(result, n, lanes, {row});
}

generators::Prefetches prefetch_next(const SweepStages& stages, const Tiling& tiling) {
    generators::Prefetches prefetches = {{stages.output.name(), tiling.rows * tiling.pixel_steps.target},
                                         {"addend", tiling.rows * tiling.pixel_steps.addend}};
    if (tiling.terms != Terms::product) {
        return prefetches;
    }
    // A task's tiles share the work of fetching the next panel, which may come from memory. Each term fetches
    // a little, so that the requests are spread evenly over the task.
    const Expr tile = cast<int64_t>(Var(stages.stored.z.name())),
               term = cast<int64_t>(Var(stages.terms.x.name()));
    const Expr per_term = (tiling.width - 1) / tiling.tiles + 1;
    const Expr first = tiling.panel_step + tile * (stages.terms.x.extent() * per_term);
    prefetches.push_back({"weights", first + term * (per_term - tiling.width), true});
    return prefetches;
}

void schedule(ActivateStages& stages, const detail::TargetInfo& target) {
    auto& [vars, result, output] = stages;
    const Var& c = vars[0];
    const Var lane("lane"), stretch("stretch"), task("task");
    constexpr int vectors_per_task = 1024;
    output.split(c, c, lane, target.lanes, guard)
        .split(c, stretch, c, vectors_per_task, guard)
        .vectorize(lane);
    output.reorder(lane, c, vars[1], stretch);
    parallel_over(output, {stretch, vars[2], vars[3], vars[4]}, task);
    result.compute_at(output, c)
        .store_in(MemoryType::Stack)
        .bound_storage(c, target.lanes)
        .vectorize(c, target.lanes, guard);
    for (int update = 0; update < result.num_update_definitions(); ++update) {
        result.update(update).reorder(c, result.rvars(update)[0]).vectorize(c, target.lanes, guard);
    }
}

void schedule(RowSumStages& stages, const detail::TargetInfo& target) {
    auto& [x, y, rows, totals, output] = stages;
    const Var xi("xi"), stretch("stretch"), task("task");
    const int width = 4 * target.lanes;
    constexpr int tiles_per_task = 128;
    output.split(x, x, xi, width, guard)
        .split(x, stretch, x, tiles_per_task, guard)
        .vectorize(xi, target.lanes);
    parallel_over(output.never_partition_all(), {stretch, y}, task);
    totals.compute_at(output, x).bound_extent(x, width);
    unroll_tile(totals, x, target.lanes, {});
    unroll_tile(totals.update().reorder(x, rows.x).never_partition_all(), x, target.lanes, {});
}

/// This kernel only clears borders and short vectors, which are not worth waking a thread for.
// A CPU has no grids, so these are never compiled.
void grid::schedule(ProductStages& /*stages*/, const detail::TargetInfo& /*target*/) {}
void grid::schedule(JoinStages& /*stages*/) {}
void grid::schedule(winograd::ToPointsStages& /*stages*/) {}
void grid::schedule(winograd::FromPointsStages& /*stages*/) {}

void schedule_fill(Func& zeros, const detail::TargetInfo& target) {
    zeros.vectorize(zeros.args()[0], target.lanes, guard);
}

}  // namespace saltern::convolution
