#include "schedules/cpu/lrn.h"

#include <climits>

#include "schedules/cpu/directives.h"

namespace saltern::lrn {

using namespace Halide;
using namespace schedules;

Variants with_bf16_twins(const Variants& variants) {
    Variants both;
    for (const auto& [name, variant] : variants) {
        both.push_back({name + "-bf16", variant});
        both.back().variant.type = DataType::bf16;
        both.push_back({name, variant});
    }
    return both;
}

std::vector<Func> staged_in_task(const Stages& stages, const Variant& variant) {
    if (variant.method != Method::staged) {
        return {};
    }
    if (!stages.terms.defined()) {
        return {stages.values};
    }
    // A window that is compiled in is unrolled, and reads the terms themselves.
    return variant.size != 0 ? std::vector{stages.terms, stages.values}
                             : std::vector{stages.terms, stages.values, stages.shares};
}

generators::Prefetches schedule_for_cpu(Stages& stages, const Variant& variant, const PerAxis<Expr>& task,
                                        const detail::TargetInfo& target) {
    auto& [vars, window, values, squares, terms, shares, share_sums, output, cases] = stages;
    const Var &x = vars[0], &y = vars[1], &z = vars[2], &w = vars[3], &n = vars[4];
    const Var lane("lane"), row("row"), xo("xo"), yo("yo"), zo("zo"), wo("wo"), tasks("task");
    const int lanes = variant.lanes(target);
    const bool blocked = variant.block != 0;
    const int most_unrolled_taps = window.dimensions() == 1 ? 15 : window.dimensions() == 2 ? 5 : 3;

    // The gradient's terms are a long chain of dependent operations. Vectors side by side interleave their
    // chains, whereas LLVM takes a tile's rows one after another.
    const int side_by_side = variant.method == Method::fused && variant.along != Along::y ? 2 : 1;
    const auto width_of = [&](const Func& stage) {
        return stage.name() == terms.name() ? side_by_side * lanes : lanes;
    };
    const auto in_tiles = [&](Func stage, TailStrategy tail) {
        return stage.tile(x, y, lane, row, width_of(stage), variant.tile_y, tail).vectorize(lane).unroll(row);
    };
    if (blocked) {
        output.bound(x, 0, variant.block);
    }
    in_tiles(output, guard)
        .split(y, yo, y, max(task[1] / variant.tile_y, 1), guard)
        .split(w, wo, w, max(task[3], 1), guard);
    output.split(z, zo, z, max(blocked ? (task[0] + variant.block - 1) / variant.block : task[2], 1), guard);
    output.split(x, xo, x, blocked ? Expr(variant.block / lanes) : max(task[0] / lanes, 1), guard);
    output.reorder(lane, row, x, y, z, w, xo, yo, zo, wo, n).never_partition(y, z, w);
    const LoopLevel in_task(output, parallel_over(output, {xo, yo, zo, wo, n}, tasks));

    const auto stage_in_task = [&](Func stage) {
        bound_to_one(stage.compute_at(in_task).align_storage(x, lanes).align_bounds(x, lanes), {n});
        in_tiles(stage, round_up).never_partition(y, z, w);
    };
    const auto sum_in_registers = [&](Func sums, const Func& consumer) {
        bound_to_one(
            sums.compute_at(consumer, x).bound_extent(x, width_of(consumer)).bound_extent(y, variant.tile_y),
            {z, w, n});
        std::vector<VarOrRVar> order = {x, y};
        // A Func's own list of its RVars has only their names, and not their extents.
        for (int axis = 0; axis < window.dimensions(); ++axis) {
            const RVar taps = window[axis];
            order.emplace_back(taps);
            if (constant_value(taps.extent()).value_or(INT_MAX) <= most_unrolled_taps) {
                sums.update().unroll(taps);
            }
        }
        sums.vectorize(x).unroll(y).update().reorder(order).vectorize(x).unroll(y).never_partition_all();
    };
    sum_in_registers(squares, terms.defined() ? terms : output);
    if (terms.defined()) {
        sum_in_registers(share_sums, output);
    }
    // Each term is read by all the windows around it, so even the fused method keeps those.
    if (terms.defined() && variant.method == Method::fused) {
        stage_in_task(terms);
    }
    std::ranges::for_each(staged_in_task(stages, variant), stage_in_task);
    if (variant.along == Along::y) {
        return {};  // Each plane is a stream that the processor follows by itself.
    }
    const int ahead = blocked ? 64 : 512;  // These distances were the fastest of those timed on Skylake.
    return {{"input", ahead, !blocked}, {"grad", ahead, !blocked}, {output.name(), ahead}};
}

void specialize_power(Stages& stages) {
    for (const Expr& special : stages.cases) {
        specialize_on(stages.terms.defined() ? stages.terms : stages.output, special);
    }
}

}  // namespace saltern::lrn
