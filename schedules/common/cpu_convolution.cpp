#include "schedules/common/cpu.h"
#include "schedules/convolution.h"

namespace saltern::convolution {

using namespace Halide;
using namespace schedules;

generators::Prefetches schedule(TiledStages& stages, const Tiling& tiling, const detail::TargetInfo& target) {
    auto& [n, row, tile, task, pixel, term, terms, kept, stored, places, factors, panel, sums, result,
           output] = stages;
    const int lanes = target.lanes;

    Stage storing = scatter_of(output);
    storing.parallel(stored.w).vectorize(stored.x, lanes).unroll(stored.x).never_partition_all();

    places.compute_at(output, stored.w).store_in(MemoryType::Stack).bound_storage(pixel, max_block_pixels);
    places.vectorize(pixel, lanes, round_up);

    // The sums stay in registers. They then go to the stack, so that what follows need not be unrolled.
    for (Func* stage : {&sums, &result}) {
        stage->compute_at(output, stored.z).bound(n, 0, tiling.width).bound(row, 0, tiling.rows);
        one_at_a_time(*stage, {tile, task});
        unroll_tile(*stage, n, lanes, {row});
    }
    unroll_tile(sums.update().reorder(n, row, terms.x, terms.y, terms.z, terms.w), n, lanes, {row});
    result.update(0).vectorize(kept.x, lanes).unroll(kept.x).never_partition_all();
    for (int update = 1; update < result.num_update_definitions(); ++update) {
        result.update(update).reorder(n, row, result.rvars(update)[0]).vectorize(n, lanes);
    }
    const generators::Prefetch next_tile = {output.name(), tiling.rows * tiling.pixel_step};
    if (tiling.terms != Terms::product) {
        return {next_tile};
    }
    // While a task's first tiles pass its panel, each fetches a line of every row of the next task's.
    constexpr int line = 16;
    const Var which(stored.z.name());
    return {next_tile,
            {"weights", select(which * line < tiling.width, tiling.panel_step + which * line, 0), true}};
}

void schedule(RowSumStages& stages, const detail::TargetInfo& target) {
    auto& [x, y, rows, totals, output] = stages;
    const Var xi("xi");
    const int width = 4 * target.lanes;
    output.split(x, x, xi, width, guard).vectorize(xi, target.lanes).parallel(y).never_partition_all();
    totals.compute_at(output, x).bound_extent(x, width);
    unroll_tile(totals, x, target.lanes, {});
    unroll_tile(totals.update().reorder(x, rows.x).never_partition_all(), x, target.lanes, {});
}

/// It only clears borders and short vectors, which are not worth waking a thread for.
void schedule_fill(Func& zeros, const detail::TargetInfo& target) {
    zeros.vectorize(zeros.args()[0], target.lanes, guard);
}

}  // namespace saltern::convolution
