#include "schedules/gpu/convolution.h"

#include "runtime/problem/text.h"
#include "schedules/gpu/work_group.h"

namespace saltern::convolution {
namespace {

using namespace Halide;
using namespace schedules;

class SweepSchedule : SweepStages {
public:
    SweepSchedule(const SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target)
        : SweepStages(stages),
          tiling_(tiling),
          group_{target.lanes, constant_value(tiling.tiles).value_or(1)},
          pixels_(group_.height * tiling.rows) {
        const RVar lane("lane");
        scatter_of(output)
            .split(stored.x, stored.x, lane, group_.width)
            .reorder(stored.x, stored.y, lane, stored.z);
        scatter_from_threads(output, lane, stored.w).gpu_threads(stored.z).unroll(stored.x).unroll(stored.y);

        for_the_group(pixel_offsets).store_in(MemoryType::GPUShared).bound(pixel, 0, pixels_);
        pixel_offsets.split(pixel, pixel, group_.x, group_.width, guard)
            .split(pixel, pixel, group_.y, group_.height, guard);
        group_.spread(pixel_offsets, {pixel});

        // The post-ops take a whole tile at a time, so that each kind of activation is one branch.
        for (Func* stage : {&sums, &result}) {
            for_the_group(*stage).store_in(MemoryType::Register);
            stage->bound(n, 0, tiling.width).bound(row, 0, tiling.rows).bound(tile, 0, group_.height);
            share_out(*stage, {}, {});
        }
        for (int update = 0; update < result.num_update_definitions(); ++update) {
            share_out(result.update(update), {result.rvars(update)[0]}, {});
        }
    }

    /// No value is read twice, except a weight by each warp.
    void straight_from_the_tensors() { share_out(sums.update(), {terms.x, terms.y, terms.z, terms.w}, {}); }

    /// The group stages a warp's length of terms, from the source and from the panel.
    void through_local_memory() {
        const RVar slice("slice"), step("step");
        const Var& k = term[0];
        share_out(sums.update().split(terms.x, slice, step, group_.width, guard), {step},
                  {slice, terms.y, terms.z, terms.w});

        for (Func* staged : {&source_values, &panel}) {
            staged->compute_at(sums, slice).store_in(MemoryType::GPUShared).bound_storage(k, group_.width);
            bound_to_one(*staged, {term[1], term[2], term[3], task});
        }
        source_values.reorder_storage(k, pixel).bound(n, 0, 1).bound(pixel, 0, pixels_);
        source_values.split(k, k, group_.x, group_.width, guard)
            .split(pixel, pixel, group_.y, group_.height)
            .unroll(pixel);
        group_.spread(source_values, {n, pixel, k});
        panel.bound(n, 0, tiling_.width)
            .split(n, n, group_.x, group_.width)
            .split(k, k, group_.y, group_.height, guard)
            .unroll(n);
        group_.spread(panel, {n, k});
    }

private:
    Func& for_the_group(Func& stage) const {
        bound_to_one(stage, {task});
        return stage.compute_at(output, stored.w);
    }

    /// Shares a stage out among the threads. The `middle` loops go between a thread's
    /// tile and the thread loops.
    void share_out(Stage stage, const std::vector<VarOrRVar>& middle,
                   const std::vector<VarOrRVar>& outer) const {
        std::vector<VarOrRVar> inner = {n, row};
        inner.insert(inner.end(), middle.begin(), middle.end());
        group_.spread(stage.split(n, n, group_.x, group_.width).rename(tile, group_.y), inner, outer);
        unroll(stage, {n, row});
    }

    const Tiling& tiling_;
    const WorkGroup group_;
    const int pixels_;  // The pixels of a task.
};

/// Gives each element a thread.
void elementwise(Func& output, const WorkGroup& group) {
    const std::vector<Var> vars = output.args();
    output.split(vars[0], vars[0], group.y, group.width * group.height, guard)
        .split(group.y, group.y, group.x, group.width);
    group.spread(output, {}, {vars.begin(), vars.end()});
    group.launch_over(output, vars);
}

}  // namespace

void schedule_for_gpu(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target) {
    SweepSchedule nest(stages, tiling, target);
    tiling.terms == Terms::product ? nest.through_local_memory() : nest.straight_from_the_tensors();
}

void schedule(RowSumStages& stages, const detail::TargetInfo& target) {
    const WorkGroup group{target.lanes, 2};
    elementwise(stages.output, group);
    stages.totals.compute_at(stages.output, group.x).update().never_partition_all();
}

void schedule(ActivateStages& stages, const detail::TargetInfo& target) {
    const WorkGroup group{target.lanes, 2};
    elementwise(stages.output, group);
    stages.result.compute_at(stages.output, group.x);
}

/// A GPU's depthwise rows use the sweep, so this is never compiled.
generators::Prefetches schedule(SlidingStages& /*stages*/, const SlidingWindow& /*window*/,
                                const detail::TargetInfo& target) {
    detail::refuse(target.name, " has no sliding kernel");
}

void schedule_fill(Func& zeros, const detail::TargetInfo& target) {
    elementwise(zeros, {target.lanes, 2});
}

}  // namespace saltern::convolution
