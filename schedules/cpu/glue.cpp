#include "schedules/glue.h"

#include "schedules/cpu/directives.h"

namespace saltern::glue {
namespace {

using namespace Halide;
using namespace schedules;

constexpr int widest_tile = 4;  // In vectors.

/// Takes each of the output's rows in the widest tile that fits, and moves the last one back until it is
/// full. `stages` are computed in registers for each tile.
void in_tiles(Func& output, const std::vector<Stage>& stages, int lanes) {
    const Var x = output.args()[0], lane("lane");
    const Expr width = output.output_buffer().dim(0).extent();
    for (const int vectors : {widest_tile, 1}) {
        const Expr fits = width >= vectors * lanes;
        Stage tiled = output.specialize(fits).split(x, x, lane, vectors * lanes, TailStrategy::ShiftInwards);
        unroll_tile(tiled.never_partition_all(), lane, lanes, {});
        for (Stage stage : stages) {
            unroll_tile(stage.specialize(fits).never_partition_all(), x, lanes, {});
        }
    }
    output.vectorize(x, lanes, guard).never_partition_all();
    for (Stage stage : stages) {
        stage.vectorize(x, lanes, guard).never_partition_all();
    }
}

}  // namespace

void schedule(CombineStages& stages, const detail::TargetInfo& target) {
    const Var& x = stages.vars[0];
    std::vector<Stage> inner;
    for (Func& step : stages.steps) {
        inner.emplace_back(step.compute_at(stages.output, x).bound_storage(x, widest_tile * target.lanes));
        for (int update = 0; update < step.num_update_definitions(); ++update) {
            inner.push_back(step.update(update).reorder(x, step.rvars(update)[0]));
        }
    }
    in_tiles(stages.output, inner, target.lanes);
}

void schedule(ResampleStages& stages, const detail::TargetInfo& target) {
    auto& [c, x, y, z, n, along_row, across_rows, row, rows, output] = stages;
    rows.compute_at(output, c).bound_storage(c, widest_tile * target.lanes);
    row.compute_at(rows, across_rows.x).bound_storage(c, widest_tile * target.lanes);
    in_tiles(output,
             {row, row.update().reorder(c, along_row.x), rows,
              rows.update().reorder(c, across_rows.x, across_rows.y)},
             target.lanes);
}

}  // namespace saltern::glue
