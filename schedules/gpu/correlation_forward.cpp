#include "schedules/gpu/correlation.h"
#include "schedules/gpu/work_group.h"

namespace saltern::correlation {
namespace {

using namespace Halide;
using namespace schedules;

class ForwardSchedule : ForwardStages {
public:
    ForwardSchedule(const ForwardStages& stages, const Tiling& tiling)
        : ForwardStages(stages),
          variant_(tiling.variant),
          shape_(tiling.shape),
          group_{tiling.target.lanes, variant_.group_y, variant_.group_z},
          width_(group_.width * variant_.tile_x),
          // Windows reach past a block, so it should be several of them high.
          rows_each_(variant_.method == Method::windowed ? 2 : 1),
          height_(group_.height * rows_each_) {
        tile(output, {}, {v, u, x, y, phase, g, n});
        group_.launch_over(output, {v, u, x, y, phase, g, n});
    }

    /// Each thread sums a few displacements straight from the tensors.
    void direct() {
        costs.compute_at(output, xi_).bound_extent(v, variant_.tile_v).unroll(v);
        costs.update().reorder(v, terms.x, terms.y, terms.z).unroll(v).never_partition_all();
        output.unroll(vi_);
        result.compute_at(output, vi_);
    }

    /// The group stages a channel for each warp, and every thread adds those to its register tile.
    void banded() {
        unroll(output, {vi_, ui_, xi_, yi_});
        const RVar slice("slice"), channel("channel");
        in_registers(costs);
        tile(costs.update().split(terms.x, slice, channel, warps(), guard), {channel}, {x, y, v, u, slice});
        unroll(costs.update().unroll(channel), {vi_, ui_, xi_, yi_});

        // The result takes a whole tile at a time, so that each kind of activation is one branch.
        in_registers(result);
        for (int update = 0; update < result.num_update_definitions(); ++update) {
            tile(result.update(update), {result.rvars(update)[0]}, {x, y, v, u});
            unroll(result.update(update), {vi_, ui_, xi_, yi_});
        }

        stage(a_packed.compute_at(costs, slice), width_, height_ + variant_.tile_u * group_.depth - 1);
        stage(b_packed.compute_at(costs, slice), width_ + (variant_.tile_v - 1) * shape_.x.step, height_);
    }

    /// A block's pixel costs go to local memory, then their column sums, and each thread sums across those.
    void windowed() {
        const auto input_span = [](const AxisExprs& axis, int outputs) {
            return (outputs - 1) * axis.stride + (axis.window - 1) * axis.dilation + 1;
        };
        Func cost_planes = costs.in();
        share(cost_planes, input_span(shape_.x, width_), input_span(shape_.y, height_));
        costs.compute_at(cost_planes, xi_).unroll(v);
        costs.update().reorder(v, terms.x).unroll(v).never_partition_all();

        Func column_rows = columns.in();
        share(column_rows, input_span(shape_.x, width_), height_);
        columns.compute_at(column_rows, v);
        sums.compute_at(output, vi_);
        result.compute_at(output, vi_);
    }

private:
    [[nodiscard]] int warps() const { return group_.height * group_.depth; }

    /// Shares a block out among the threads. The `middle` loops go between a thread's tile and the threads.
    void tile(Stage stage, const std::vector<VarOrRVar>& middle, const std::vector<VarOrRVar>& outer) const {
        stage.split(x, x, xi_, width_, guard)
            .split(xi_, xi_, group_.x, group_.width, guard)
            .split(y, y, yi_, height_, guard)
            .split(yi_, yi_, group_.y, group_.height, guard)
            .split(v, v, vi_, variant_.tile_v, guard);
        group_.split_deep(stage, u, ui_, variant_.tile_u);
        std::vector<VarOrRVar> inner = {vi_, ui_, xi_, yi_};
        inner.insert(inner.end(), middle.begin(), middle.end());
        group_.spread(stage, inner, outer);
    }

    void in_registers(Func& stage) const {
        stage.compute_at(output, group_.block).store_in(MemoryType::Register);
        stage.bound_extent(x, width_).bound_extent(y, height_);
        stage.bound_extent(v, variant_.tile_v).bound_extent(u, variant_.tile_u * group_.depth);
        bound_to_one(stage, {phase, g, n});
        tile(stage, {}, {});
        unroll(stage, {vi_, ui_, xi_, yi_});
    }

    /// Each warp copies one channel.
    void stage(Func& packed, const Expr& width, int height) const {
        packed.store_in(MemoryType::GPUShared).bound_extent(x, width).bound_extent(y, height);
        channels_innermost(packed, c, warps());
        bound_to_one(packed, {phase, g, n});
        packed.split(x, xi_, group_.x, group_.width, guard).unroll(y);
        group_.split_deep(packed, c, group_.y, group_.height);
        group_.spread(packed, {y, xi_});
    }

    void share(Func& planes, const Expr& width, const Expr& height) const {
        planes.compute_at(output, group_.block).store_in(MemoryType::GPUShared);
        planes.bound_extent(x, width).bound_extent(y, height).bound_extent(v, variant_.tile_v);
        bound_to_one(planes, {phase, u, g, n});
        planes.split(x, xi_, group_.x, group_.width, guard)
            .split(y, yi_, group_.y, group_.height, guard)
            .unroll(v);
        group_.spread(planes, {v, xi_, yi_});
    }

    const Variant& variant_;
    const Shape& shape_;
    const WorkGroup group_;
    const int width_;  // A block's width.
    const int rows_each_;
    const int height_;
    const Var xi_{"xi"}, yi_{"yi"}, vi_{"vi"}, ui_{"ui"};
};

}  // namespace

void schedule_for_gpu(ForwardStages& stages, const Tiling& tiling) {
    ForwardSchedule nest(stages, tiling);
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
