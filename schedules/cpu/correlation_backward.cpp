#include "schedules/cpu/correlation.h"
#include "schedules/cpu/directives.h"

namespace saltern::correlation {
namespace {

using namespace Halide;
using namespace schedules;

class BackwardSchedule : BackwardStages {
public:
    BackwardSchedule(const BackwardStages& stages, const Tiling& tiling)
        : BackwardStages(stages),
          tiling_(tiling),
          variant_(tiling.variant),
          shape_(tiling.shape),
          lanes_(tiling.target.lanes),
          width_(lanes_ * variant_.tile_x) {
        const std::vector<Var> blocks = {xb_, yb_, phase, g, n};
        const Var xi("xi"), yi("yi"), ci("ci"), between("between");
        const Expr pitch = shape_.x.pitch;
        output.split(x, x, xi, width_ * pitch, guard)
            .split(x, xb_, x, tiling.block_columns, guard)
            .split(y, y, yi, variant_.tile_u, guard)
            .split(y, yb_, y, tiling.block_rows, guard)
            .split(c, c, ci, variant_.tile_c, guard)
            .reorder(xi, ci, sub, yi, c, x, y, xb_, yb_, phase, g, n)
            .vectorize(xi, lanes_, guard)
            .never_partition_all();
        if (constant_value(pitch)) {
            output.unroll(xi);
        }
        in_task_ = parallel_over(output, blocks, task_);

        // Whole tiles go through the stack, so that the guarded stores are not unrolled. `between` counts the
        // pixels from one lattice point to the next; unrolled, its stores become one interleaving.
        spread.compute_at(output, c).bound_extent(x, width_ * pitch).bound(i, 0, variant_.tile_u);
        bound_to_one(spread.bound_extent(c, variant_.tile_c), {y, phase, g, n});
        spread.split(x, x, between, pitch, round_up);
        if (constant_value(pitch)) {
            unroll_tile(spread, x, lanes_, {between, i, c});
        } else {
            spread.hoist_storage(output, task_)
                .reorder(x, between)
                .vectorize(x, lanes_)
                .specialize(pitch == 1);
        }

        sums.compute_at(output, c).bound_extent(x, width_);
        unroll_tile(sums, x, lanes_, {i, c});
        unroll_tile(sums.update().reorder(x, i, c, terms.x, terms.y), x, lanes_, {i, c});
    }

    /// Nothing is packed. A displacement's weights are summed once for a tile of channels.
    void direct() {
        sums.update().never_partition_all();
        covering.compute_at(sums, terms.x);
        cover_tile(covering);
        specialize_on(covering.update().reorder(x, across.x, across.y), unit_strides());
    }

    /// The other image's rows slide through a ring, and a tile's weights serve all its channels.
    void packed() {
        const Expr block_width = tiling_.block_columns * width_;
        const Expr band = shape_.y.count + variant_.tile_u - 1;
        other_packed.store_at(output, in_task_).compute_at(output, y).fold_storage(y, band);
        pack(other_packed, block_width + (shape_.x.count - 1) * shape_.x.step);
        if (variant_.metric != Metric::product) {
            pack(own_packed.compute_at(output, c), width_);
        }

        weights.hoist_storage(output, task_).never_partition_all();
        bound_to_one(weights, {y, phase, g, n});
        if (variant_.method == Method::banded && variant_.tile_u == 1) {
            // Reading grad is most of the work, and whole rows of it prefetch better than tiles.
            weights.compute_at(output, y)
                .bound_storage(x, odd_lines(block_width))
                .reorder(x, i, u, v)
                .vectorize(x, lanes_, round_up);
        } else {
            weights.compute_at(output, x).bound_extent(x, width_);
            unroll_tile(weights.reorder(x, v, i, u), x, lanes_, {});
        }
    }

    void windowed() {
        covering.compute_at(weights, v);
        cover_tile(covering);
        covering.update().reorder(x, across.x);

        Func column_rows = columns.in().compute_at(weights, v).hoist_storage(output, task_);
        column_rows.vectorize(x, lanes_, round_up).never_partition_all();
        column_rows.bound_storage(x, width_ + (shape_.x.window - 1) * shape_.x.dilation + lanes_);
        columns.compute_at(column_rows, x).vectorize(x);
        specialize_on(columns.update().vectorize(x).never_partition_all(), unit_strides());
    }

    [[nodiscard]] const std::vector<Func>& packed_stages() const { return packed_; }

private:
    [[nodiscard]] Expr unit_strides() const { return shape_.x.stride == 1 && shape_.y.stride == 1; }

    void cover_tile(Func& stage) const {
        bound_to_one(stage, {y});  // A constant size keeps it off the heap.
        unroll_tile(stage.bound_extent(x, width_), x, lanes_, {});
        unroll_tile(stage.update().never_partition_all(), x, lanes_, {});
    }

    void pack(Func& stage, const Expr& width) { packed_.push_back(pack_rows(stage, width, tiling_)); }

    const Tiling& tiling_;
    const Variant& variant_;
    const Shape& shape_;
    const int lanes_;
    const int width_;  // A tile's width, in lattice points.
    const Var xb_{"xb"}, yb_{"yb"}, task_{"task"};
    Var in_task_;
    std::vector<Func> packed_;
};

}  // namespace

std::vector<Func> schedule_for_cpu(BackwardStages& stages, const Tiling& tiling) {
    BackwardSchedule nest(stages, tiling);
    if (tiling.variant.method == Method::direct) {
        nest.direct();
    } else {
        nest.packed();
    }
    if (tiling.variant.method == Method::windowed) {
        nest.windowed();
    }
    return nest.packed_stages();
}

}  // namespace saltern::correlation
