#include "schedules/gpu/correlation.h"
#include "schedules/gpu/work_group.h"

namespace saltern::correlation {
namespace {

using namespace Halide;
using namespace schedules;

class BackwardSchedule : BackwardStages {
public:
    BackwardSchedule(const BackwardStages& stages, const Tiling& tiling)
        : BackwardStages(stages),
          variant_(tiling.variant),
          shape_(tiling.shape),
          group_{tiling.target.lanes, variant_.group_y, variant_.group_z},
          width_(group_.width * variant_.tile_x),
          channels_(variant_.tile_c * group_.depth) {
        output.split(x, x, xi_, width_ * shape_.x.pitch, guard)
            .split(xi_, xi_, group_.x, group_.width, guard)
            .split(y, y, yi_, variant_.tile_u * group_.height, guard)
            .split(yi_, group_.y, yi_, variant_.tile_u, guard);
        group_.split_deep(output, c, ci_, variant_.tile_c);
        group_.spread(output, {xi_, yi_, ci_, sub}, {c, x, y, phase, g, n});
        group_.launch_over(output, {c, x, y, phase, g, n});

        in_block(sums).store_in(MemoryType::Register);
        tile(sums);
        if (constant_value(shape_.x.pitch) == 1) {
            unroll(output, {xi_, yi_, ci_});
        } else {
            // A thread's lattice points are not the pixels that it stores.
            Func exchanged = sums.in();
            tile(in_block(exchanged).store_in(MemoryType::GPUShared));
        }
    }

    /// Each thread sums straight from the tensors.
    void direct() {
        tile(sums.update(), {terms.x, terms.y});
        cover_each_pixel();
    }

    /// For each row of the other image, the group stages that row. Threads that differ only in their channels
    /// also share its weights.
    void banded() {
        tile(sums.update(), {terms.x}, {terms.y});
        stage_images();
        if (group_.depth > 1) {
            weights.compute_at(sums, terms.y).store_in(MemoryType::GPUShared);
            weights.bound_extent(x, width_).bound_extent(y, group_.height).bound(v, 0, shape_.x.count);
            bound_to_one(weights, {u, phase, g, n});
            split_pixels(weights).split(v, v, group_.z, group_.depth, guard);
            group_.spread(weights, {xi_, i, v});
            unroll(weights, {xi_, i});
        }
    }

    /// For each displacement the group also stages grad's column sums, and each thread sums across them.
    void windowed() {
        tile(sums.update(), {}, {terms.x, terms.y});
        stage_images();
        cover_each_pixel();

        Func column_rows = columns.in().compute_at(sums, terms.x).store_in(MemoryType::GPUShared);
        column_rows.bound_storage(x, width_ + (shape_.x.window - 1) * shape_.x.dilation)
            .bound_storage(y, (group_.height - 1) * shape_.y.step + 1);
        bound_to_one(column_rows, {v, u, g, n});
        column_rows.split(x, xi_, group_.x, group_.width, guard)
            .split(y, yi_, group_.y, group_.height, guard);
        group_.spread(column_rows, {xi_, yi_});
        columns.compute_at(column_rows, xi_).update().never_partition_all();
    }

private:
    Func& in_block(Func& stage) const {
        stage.compute_at(output, group_.block).bound_extent(x, width_).bound(i, 0, variant_.tile_u);
        bound_to_one(stage.bound_extent(c, channels_).bound_extent(y, group_.height), {phase, g, n});
        return stage;
    }

    void cover_each_pixel() {
        bound_to_one(covering.compute_at(sums, xi_), {x, y, v, u, g, n});
        covering.update().never_partition_all();
    }

    [[nodiscard]] Stage split_pixels(Stage stage) const {
        return stage.split(x, xi_, group_.x, group_.width, guard).split(y, y, group_.y, group_.height, guard);
    }

    /// Shares a block out among the threads. The `middle` loops go between a thread's tile and the threads.
    void tile(Stage stage, const std::vector<VarOrRVar>& middle = {},
              const std::vector<VarOrRVar>& outer = {}) const {
        group_.split_deep(split_pixels(stage), c, ci_, variant_.tile_c);
        std::vector<VarOrRVar> inner = {ci_, i, xi_};
        inner.insert(inner.end(), middle.begin(), middle.end());
        std::vector<VarOrRVar> rest = {c, y};
        rest.insert(rest.end(), outer.begin(), outer.end());
        group_.spread(stage, inner, rest);
        unroll(stage, {ci_, i, xi_});
    }

    void stage_images() {
        const int rows = (group_.height - 1) * variant_.tile_u + 1;
        stage(other_packed.compute_at(sums, terms.y), width_ + (shape_.x.count - 1) * shape_.x.step, rows);
        if (variant_.metric != Metric::product) {
            stage(own_packed.compute_at(output, group_.block), width_, group_.height * variant_.tile_u);
        }
    }

    void stage(Func& packed, const Expr& width, int height) const {
        packed.store_in(MemoryType::GPUShared)
            .bound_extent(x, width)
            .bound_extent(y, height)
            .bound_extent(c, channels_);
        channels_innermost(packed, c, channels_);
        bound_to_one(packed, {phase, g, n});
        group_.split_deep(split_pixels(packed), c, ci_, variant_.tile_c);
        group_.spread(packed, {ci_, xi_, y});
        packed.unroll(ci_);
    }

    const Variant& variant_;
    const Shape& shape_;
    const WorkGroup group_;
    const int width_;     // A block's width, in lattice points.
    const int channels_;  // A block's channels.
    const Var xi_{"xi"}, yi_{"yi"}, ci_{"ci"};
};

}  // namespace

void schedule_for_gpu(BackwardStages& stages, const Tiling& tiling) {
    BackwardSchedule nest(stages, tiling);
    switch (tiling.variant.method) {
    case Method::banded:
        nest.banded();
        break;
    case Method::windowed:
        nest.windowed();
        break;
    default:
        nest.direct();
        break;
    }
}

}  // namespace saltern::correlation
