#include "schedules/convolution.h"
#include "schedules/gpu/work_group.h"

namespace saltern::convolution::grid {
namespace {

using namespace Halide;
using namespace schedules;

/// Unrolls a thread's tile, around which go the `middle` loops.
Stage by_tiles(Stage stage, const ProductStages& stages, std::vector<VarOrRVar> middle = {}) {
    middle.insert(middle.begin(), {stages.i, stages.j});
    return stage.reorder(middle).unroll(stages.i).unroll(stages.j).never_partition_all();
}

void schedule_blocked(ProductStages& stages, const detail::TargetInfo& target) {
    const auto& [rows, columns, i, j, thread, block, entry, k, slice, chunk, row_places, column_places,
                 term_places, operands, fetches, terms, sums, own_rows, own_columns, result, stored, output] =
        stages;
    const LoopLevel group(output, stored.w);
    const RVar ahead = fetching_ahead();

    in_group_registers(sums, group, {rows, columns, group_threads});
    by_tiles(sums, stages, {thread}).gpu_threads(thread);
    // Halide and OpenCL's drivers take long over large unrolled loops. But NVIDIA's assembler only fits the
    // largest tile into its registers if it sees a whole slice.
    const int unrolled = target.backend == Backend::cuda ? side : std::min(side, 128 / (rows * columns));
    const RVar steps("steps"), step("step");
    by_tiles(stages.sums.update().split(terms.x, steps, step, unrolled), stages,
             {step, steps, thread, terms.y, terms.z})
        .unroll(step)
        .gpu_threads(thread)
        .split(terms.y, ahead, RVar("once"), 1);

    table_in_local_memory(row_places, group, side * rows, group_threads);
    table_in_local_memory(column_places, group, side * columns, group_threads);
    table_in_local_memory(term_places, {sums, terms.z}, group_threads, group_threads);

    // Four spare words put the same row of successive terms on different banks.
    const int entries = side * (rows + columns);
    stages.operands.compute_at(sums, ahead).store_in(MemoryType::GPUShared);
    stages.operands.bound(entry, 0, entries).bound_storage(entry, entries + 4).bound(k, 0, side);
    bound_to_one(operands, {slice, chunk, block});
    scatter_of(operands).unroll(fetches.x).gpu_threads(fetches.y).never_partition_all();
}

/// The stage's first axes have these extents, and are unrolled.
void in_thread(Func stage, const ProductStages& stages, const std::vector<int>& extents) {
    bound_to(stage.compute_at(stages.output, stages.stored.z), extents);
    const std::vector<Var> vars = stage.args();
    unroll(stage, {vars.begin(), vars.begin() + std::ssize(extents)});
}

void schedule_direct(ProductStages& stages) {
    in_thread(stages.row_places, stages, {stages.rows});
    in_thread(stages.sums, stages, {stages.rows, 1});
    by_tiles(stages.sums.update(), stages, {stages.terms.x, stages.terms.y}).unroll(stages.terms.x);
}

/// A thread of a transform keeps its whole tile in registers, so a work-group has few.
constexpr int transform_threads = 64;

void tile_in_registers(Func stage, const winograd::Transform& transform, const LoopLevel& thread, int width) {
    stage.compute_at(thread)
        .bound_extent(transform.c, 1)
        .bound(transform.j, 0, width)
        .bound(transform.i, 0, transform.rows);
    unroll(stage.never_partition_all(), {transform.j, transform.i});
}

}  // namespace

void schedule(ProductStages& stages, const detail::TargetInfo& target) {
    const RDom& stored = stages.stored;
    scatter_from_threads(stages.output, stored.z, stored.w).unroll(stored.x).unroll(stored.y);
    in_thread(stages.own_rows, stages, {stages.rows});
    in_thread(stages.own_columns, stages, {stages.columns});
    in_thread(stages.result, stages, {stages.rows, stages.columns});
    for (int update = 0; update < stages.result.num_update_definitions(); ++update) {
        by_tiles(stages.result.update(update), stages, {stages.result.rvars(update)[0]});
    }
    stages.operands.defined() ? schedule_blocked(stages, target) : schedule_direct(stages);
}

void schedule(JoinStages& stages) {
    auto& [thread, block, parts, shares, sharers, totals, result, stored, output] = stages;
    scatter_from_threads(output, stored.x, stored.y);
    result.compute_at(output, stored.x);
    totals.compute_at(output, stored.x);

    const Func exchanged = shares.in();
    table_in_local_memory(exchanged, {output, stored.y}, group_threads, group_threads);
    shares.compute_at(exchanged, table_thread).update().unroll(parts.x).never_partition_all();
}

void schedule(winograd::ToPointsStages& stages) {
    auto& [c, j, i, tiles, from, to, rows, down, points] = stages.transform;
    const Var block("block"), thread("thread");
    points.bound(j, 0, to)
        .bound(i, 0, rows)
        .split(c, block, thread, transform_threads, guard)
        .reorder(j, i, thread, block);
    unroll(points.gpu_threads(thread).gpu_blocks(block).never_partition_all(), {j, i});
    tile_in_registers(down, stages.transform, {points, thread}, from);
    stages.patches.compute_at(points, thread).bound_extent(c, 1).bound(j, 0, from).bound(i, 0, from);
    unroll(stages.patches.never_partition_all(), {j, i});
}

void schedule(winograd::FromPointsStages& stages) {
    auto& [transform, result, stored, output] = stages;
    const RVar block("block"), thread("thread");
    scatter_of(output).split(stored.z, block, thread, transform_threads, guard);
    scatter_from_threads(output, thread, block).unroll(stored.x).unroll(stored.y);
    tile_in_registers(transform.down, transform, {output, thread}, transform.from);
    tile_in_registers(result, transform, {output, thread}, transform.to);
    for (int update = 0; update < result.num_update_definitions(); ++update) {
        unroll(result.update(update).reorder(transform.j, transform.i, result.rvars(update)[0]),
               {transform.j, transform.i});
    }
}

}  // namespace saltern::convolution::grid
