#include "schedules/cpu/correlation.h"
#include "schedules/cpu/directives.h"

namespace saltern::correlation {
namespace {

using namespace Halide;
using namespace schedules;

class ForwardSchedule : ForwardStages {
public:
    ForwardSchedule(const ForwardStages& stages, const Tiling& tiling)
        : ForwardStages(stages),
          tiling_(tiling),
          variant_(tiling.variant),
          shape_(tiling.shape),
          lanes_(tiling.target.lanes),
          width_(lanes_ * variant_.tile_x) {
        output.split(x, x, xi_, width_, guard)
            .split(x, xb_, x, tiling.block_columns, guard)
            .split(y, yb_, y, tiling.block_rows, guard)
            .split(v, v, vi_, variant_.tile_v, guard)
            .split(u, u, ui_, variant_.tile_u, guard)
            .vectorize(xi_, lanes_, guard)
            .never_partition_all();
    }

    /// Nothing is packed: the loads are masked, and gather if there is a stride.
    void direct() {
        order({xi_, vi_, ui_, x, v, u, y});
        finish_tiles_at(x, variant_.tile_v);
        costs.compute_at(output, x);
        unroll_tile(costs, x, lanes_, {v});
        unroll_tile(costs.update().reorder(x, v, terms.x, terms.y, terms.z), x, lanes_, {v});
        costs.update().never_partition_all();
        specialize_on(costs.update(), shape_.x.stride == 1);
    }

    /// For each row of b, the rows of a that pair with it slide through a ring, so each is packed once.
    void sliding_bands() {
        order({xi_, vi_, ui_, v, u, x, y});
        sum_band_tiles_at(v);
        const Expr ring = (shape_.y.count + variant_.tile_u - 1) / variant_.tile_u * variant_.tile_u;
        pack(a_packed.store_at(output, in_task_).compute_at(output, y).fold_storage(y, ring), block_width());
        pack(b_packed.hoist_storage(output, task_).compute_at(output, y), block_width() + reach());
    }

    /// With nothing shared between rows, the stores are what costs. So a few output planes at a time are
    /// written from end to end, which the hardware prefetches.
    void single_rows() {
        order({xi_, vi_, ui_, x, y, v, u});
        sum_band_tiles_at(x);
        pack(a_packed.compute_at(output, u), block_width());
        pack(b_packed.compute_at(output, task_), block_width() + reach());
    }

    /// Computes a block's costs for a tile of displacements, and then their window sums row by row.
    void windowed() {
        // Column sums come a few rows at a time. Reading them back at once, unaligned, would wait for every
        // earlier store to complete, those to the output included.
        const Var yi("yi");
        constexpr int rows = 8;
        output.split(y, y, yi, rows, guard).never_partition(y, yi);
        order({xi_, ui_, x, yi, y, vi_, v, u});
        finish_tiles_at(x, 1);
        const Var xt("xt");
        const auto by_tiles = [&](Stage stage) { return stage.split(x, x, xt, width_, round_up); };
        const Expr span =
            (block_width() - 1) * shape_.x.stride + (shape_.x.window - 1) * shape_.x.dilation + 1;
        const Expr tiled_span = (span + width_ - 1) / width_ * width_;

        sums.compute_at(output, x);
        unroll_tile(sums, x, lanes_, {});
        // With a stride these sums stay scalar. Vectorising them would take a gather, whose address
        // arithmetic would slow both cases.
        if (auto dense = specialize_on(sums.update().reorder(x, across.x), shape_.x.stride == 1)) {
            unroll_tile(*dense, x, lanes_, {});
        }

        Func column_rows = columns.in().compute_at(output, y).hoist_storage(output, task_);
        column_rows.bound_storage(x, tiled_span).bound_storage(y, rows);
        unroll_tile(by_tiles(column_rows), xt, lanes_, {});
        columns.compute_at(column_rows, x);
        unroll_tile(columns, x, lanes_, {});
        unroll_tile(columns.update().reorder(x, down.x), x, lanes_, {});

        Func cost_planes = costs.in().compute_at(output, v).bound_extent(v, variant_.tile_v);
        cost_planes.bound_storage(x, odd_lines(tiled_span));
        unroll_tile(by_tiles(cost_planes).reorder(xt, v, x, y), xt, lanes_, {v});
        costs.compute_at(cost_planes, x);
        unroll_tile(costs, x, lanes_, {v});
        unroll_tile(costs.update().reorder(x, v, terms.x), x, lanes_, {v});

        pack(a_packed.compute_at(output, task_), tiled_span);
        pack(b_packed.compute_at(output, u), tiled_span + reach());
    }

    [[nodiscard]] const std::vector<Func>& packed_stages() const { return packed_; }

private:
    [[nodiscard]] Expr block_width() const { return tiling_.block_columns * width_; }

    /// Returns how much further a row of b is read than a row of a.
    [[nodiscard]] Expr reach() const {
        return ((shape_.x.count + variant_.tile_v - 1) / variant_.tile_v * variant_.tile_v - 1) *
               shape_.x.step;
    }

    /// The loops within a block, innermost first.
    void order(std::vector<VarOrRVar> loops) {
        const std::vector<Var> blocks = {xb_, yb_, phase, g, n};
        loops.insert(loops.end(), blocks.begin(), blocks.end());
        in_task_ = parallel_over(output.reorder(loops), blocks, task_);
    }

    void sum_band_tiles_at(const Var& loop) {
        finish_tiles_at(loop, variant_.tile_v);
        costs.compute_at(output, loop).store_in(MemoryType::Register);
        unroll_tile(costs, x, lanes_, {v, u});
        unroll_tile(costs.update().reorder(x, u, v, terms.x), x, lanes_, {v, u});
    }

    /// Whole tiles go through the stack, so that neither the activations nor the guarded stores are unrolled.
    void finish_tiles_at(const Var& loop, int tile_v) {
        result.compute_at(output, loop)
            .bound_extent(x, width_)
            .bound_extent(v, tile_v)
            .bound_extent(u, variant_.tile_u);
        bound_to_one(result, {y, phase, g, n});
        unroll_tile(result, x, lanes_, {v, u});
        for (int update = 0; update < result.num_update_definitions(); ++update) {
            result.update(update).vectorize(x, lanes_);
        }
    }

    void pack(Func& stage, const Expr& width) { packed_.push_back(pack_rows(stage, width, tiling_)); }

    const Tiling& tiling_;
    const Variant& variant_;
    const Shape& shape_;
    const int lanes_;
    const int width_;  // A tile's width.
    const Var xi_{"xi"}, vi_{"vi"}, ui_{"ui"}, xb_{"xb"}, yb_{"yb"}, task_{"task"};
    Var in_task_;
    std::vector<Func> packed_;
};

}  // namespace

std::vector<Func> schedule_for_cpu(ForwardStages& stages, const Tiling& tiling) {
    ForwardSchedule nest(stages, tiling);
    switch (tiling.variant.method) {
    case Method::banded:
        tiling.variant.tile_u > 1 ? nest.sliding_bands() : nest.single_rows();
        break;
    case Method::windowed:
        nest.windowed();
        break;
    default:
        nest.direct();
        break;
    }
    return nest.packed_stages();
}

}  // namespace saltern::correlation
