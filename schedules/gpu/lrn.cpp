#include "schedules/gpu/lrn.h"

#include "schedules/gpu/work_group.h"

namespace saltern::lrn {
namespace {

using namespace Halide;
using namespace schedules;

/// A thread takes one column of several consecutive rows, so that many of its loads are in flight at once.
class LrnSchedule : Stages {
public:
    LrnSchedule(const Stages& stages, const Variant& variant, const detail::TargetInfo& target)
        : Stages(stages), variant_(variant), group_{variant.lanes(target), variant.group_y} {}

    void forward() {
        launch(output, cases);
        sum_in_registers(squares, output, variant_.tile_y);
        if (variant_.size != 0 && variant_.along == Along::y) {
            // The rows' windows overlap, so each value is loaded once.
            in_thread(values, output, variant_.tile_y + variant_.size - 1);
        }
    }

    /// The terms are kept, or each one's window would be summed again for each neighbour.
    void backward() {
        launch(output, variant_.size != 0 ? cases : std::vector<Expr>{});
        sum_in_registers(share_sums, output, variant_.tile_y);
        if (variant_.size == 0) {
            launch(terms.compute_root(), cases);
            sum_in_registers(squares, terms, variant_.tile_y);
            return;
        }
        const auto halo = [&](int axis) { return variant_.has_window(axis) ? variant_.size - 1 : 0; };
        const Var element("element");
        terms.compute_at(output, has_three_axes_ ? x_ : group_.block).store_in(MemoryType::GPUShared);
        terms.bound_extent(x_, group_.width + halo(0))
            .bound_extent(y_, group_.height * variant_.tile_y + halo(1));
        bound_to_one(terms, {vars.begin() + 2, vars.end()});
        terms.fuse(x_, y_, element).split(element, element, group_.y, group_.width * group_.height, guard);
        group_.spread(terms.split(group_.y, group_.y, group_.x, group_.width).unroll(element), {element});
        bound_to_one(squares.compute_at(terms, element), vars);
        unroll_window(squares.update().never_partition_all());
    }

private:
    void launch(Func stage, const std::vector<Expr>& its_cases) const {
        stage.tile(x_, y_, group_.x, group_.row, group_.width, group_.height * variant_.tile_y, guard)
            .split(group_.row, group_.y, group_.row, variant_.tile_y, guard)
            .unroll(group_.row);
        group_.spread(stage, {group_.row}, {vars.begin(), vars.end()});
        if (has_three_axes_) {
            // A dense tensor fits the grid, so no thread needs a division to find its place.
            stage.gpu_blocks(x_, y_, vars[2]).never_partition_all();
        } else {
            group_.launch_over(stage, vars);
        }
        for (const Expr& special : its_cases) {
            if (!constant_value(cast<int>(special))) {
                stage.specialize(special);
            }
        }
    }

    void in_thread(Func stage, const Func& consumer, int rows) const {
        stage.compute_at(consumer, group_.x).bound_extent(y_, rows).unroll(y_).never_partition_all();
        bound_to_one(stage, {x_, vars[2], vars[3], vars[4]});
    }

    void sum_in_registers(Func sums, const Func& consumer, int rows) const {
        in_thread(sums, consumer, rows);
        std::vector<VarOrRVar> order = {y_};
        for (int axis = 0; axis < window.dimensions(); ++axis) {
            order.emplace_back(window[axis]);
        }
        unroll_window(sums.update().reorder(order).unroll(y_).never_partition_all());
    }

    void unroll_window(Stage sums) const {
        for (int axis = 0; axis < window.dimensions() && variant_.size != 0; ++axis) {
            sums.unroll(window[axis]);
        }
    }

    const Variant& variant_;
    const WorkGroup group_;
    const bool has_three_axes_ = variant_.block == 0 && variant_.along != Along::any;
    const Var x_ = vars[0];
    const Var y_ = vars[1];
};

}  // namespace

void schedule_for_gpu(Stages& stages, const Variant& variant, const detail::TargetInfo& target) {
    LrnSchedule nest(stages, variant, target);
    stages.terms.defined() ? nest.backward() : nest.forward();
}

}  // namespace saltern::lrn
