#include "schedules/cpu/convolution.h"

#include "schedules/cpu/directives.h"

namespace saltern::convolution {

using namespace Halide;
using namespace schedules;

void schedule_for_cpu(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target) {
    auto& [n, row, tile, task, pixel, term, terms, addend_columns, stored, pixel_offsets, source_values,
           panel, sums, result, output] = stages;
    const RVar &column = stored.x, &each_tile = stored.z, &each_task = stored.w;
    const int lanes = target.lanes;

    Stage storing = scatter_of(output);
    storing.parallel(each_task).vectorize(column, lanes).unroll(column).never_partition_all();

    pixel_offsets.compute_at(output, each_task)
        .store_in(MemoryType::Stack)
        .bound_storage(pixel, max_block_pixels);
    pixel_offsets.vectorize(pixel, lanes, round_up);

    // The sums stay in registers. They then go to the stack, so that what follows need not be unrolled.
    for (Func* stage : {&sums, &result}) {
        stage->compute_at(output, each_tile).bound(n, 0, tiling.width).bound(row, 0, tiling.rows);
        bound_to_one(*stage, {tile, task});
        unroll_tile(*stage, n, lanes, {row});
    }
    // This is the microkernel: each term updates the whole tile.
    unroll_tile(sums.update().reorder(n, row, terms.x, terms.y, terms.z, terms.w), n, lanes, {row});
    result.update(0).vectorize(addend_columns.x, lanes).unroll(addend_columns.x).never_partition_all();
    for (int update = 1; update < result.num_update_definitions(); ++update) {
        result.update(update).reorder(n, row, result.rvars(update)[0]).vectorize(n, lanes);
    }
}

generators::Prefetches prefetch_next(const SweepStages& stages, const Tiling& tiling) {
    const generators::Prefetch next_tile = {stages.output.name(), tiling.rows * tiling.pixel_step};
    if (tiling.terms != Terms::product) {
        return {next_tile};
    }
    // While a task's first tiles use its panel, each prefetches a cache line of every row of the next panel.
    constexpr int line = 16;
    const Var tile(stages.stored.z.name());
    return {next_tile,
            {"weights", select(tile * line < tiling.width, tiling.panel_step + tile * line, 0), true}};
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

/// This kernel only clears borders and short vectors, which are not worth waking a thread for.
void schedule_fill(Func& zeros, const detail::TargetInfo& target) {
    zeros.vectorize(zeros.args()[0], target.lanes, guard);
}

}  // namespace saltern::convolution
