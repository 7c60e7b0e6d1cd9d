// A task is small enough for its stages to stay in the level-1 cache.

#include "schedules/common/cpu.h"
#include "schedules/lrn.h"

namespace saltern::lrn {

using namespace Halide;
using namespace schedules;

// A window whose size is not compiled in is a loop. Four rows share its cost, and staging takes the edges out
// of it.
std::vector<NamedRecipe> recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"planes-5", "fused along=y size=5 tile_y=2 cache_kb=64"},
        {"planes", "staged along=y tile_y=4"},
        {"rows-5", "fused along=x size=5 cache_kb=4"},
        {"rows", "staged along=x tile_y=4"},
        {"blocks-16-5", "staged along=x block=16 size=5 tile_y=2 cache_kb=64"},
        {"blocks-16", "staged along=x block=16 tile_y=4"},
        {"blocks-8", "staged along=x block=8 tile_y=4"},
        {"square-3", "fused along=xy size=3"},
        {"general", "staged tile_y=4"},
    };
}

bool takes_bf16(const detail::TargetInfo& target) {
    // Without masked loads these take the longest of all kernels to compile, for processors that are all but
    // gone.
    return target.name != "x86-baseline";
}

generators::Prefetches schedule(Stages& stages, const Recipe& recipe, const PerAxis& task,
                                const detail::TargetInfo& target) {
    auto& [vars, window, values, squares, terms, shares, shared, output, cases] = stages;
    const Var &x = vars[0], &y = vars[1], &z = vars[2], &w = vars[3], &n = vars[4];
    const Var lane("lane"), row("row"), xo("xo"), yo("yo"), zo("zo"), wo("wo"), tasks("task");
    const int lanes = vector_lanes(recipe, target);
    const bool blocked = recipe.block != 0;

    const auto in_tiles = [&](Func stage, TailStrategy tail) {
        return stage.tile(x, y, lane, row, lanes, recipe.tile_y, tail).vectorize(lane).unroll(row);
    };
    if (blocked) {
        output.bound(x, 0, recipe.block);
    }
    in_tiles(output, guard)
        .split(y, yo, y, max(task[1] / recipe.tile_y, 1), guard)
        .split(w, wo, w, max(task[3], 1), guard);
    output.split(z, zo, z, max(blocked ? (task[0] + recipe.block - 1) / recipe.block : task[2], 1), guard);
    output.split(x, xo, x, blocked ? Expr(recipe.block / lanes) : max(task[0] / lanes, 1), guard);
    output.reorder(lane, row, x, y, z, w, xo, yo, zo, wo, n).never_partition(y, z, w);
    const LoopLevel in_task(output, parallel_over(output, {xo, yo, zo, wo, n}, tasks));

    const auto stage_in_task = [&](Func stage, bool masked) {
        one_at_a_time(stage.compute_at(in_task).align_storage(x, lanes).align_bounds(x, lanes), {n});
        in_tiles(stage, round_up)
            .never_partition(y, z, w)
            .partition(x, masked ? Partition::Never : Partition::Auto);
    };
    const auto sum_in_registers = [&](Func sums, const Func& consumer) {
        one_at_a_time(sums.compute_at(consumer, x).bound_extent(x, lanes).bound_extent(y, recipe.tile_y),
                      {z, w, n});
        std::vector<VarOrRVar> order = {x, y};
        for (const RVar& taps : sums.rvars()) {
            order.emplace_back(taps);
            if (recipe.size != 0) {
                sums.update().unroll(taps);
            }
        }
        sums.vectorize(x).unroll(y).update().reorder(order).vectorize(x).unroll(y).never_partition_all();
    };
    // A masked load that crosses cache lines runs at half the speed of memory, so only aligned rows are
    // masked whole.
    const bool masked = recipe.along != Along::y && target.lanes >= 8;
    Func& powers = terms.defined() ? terms : output;
    sum_in_registers(squares, powers);
    if (terms.defined()) {
        stage_in_task(terms, masked && recipe.method == Method::staged);
        sum_in_registers(shared, output);
    }
    if (recipe.method == Method::staged) {
        stage_in_task(values, masked);
    }
    if (shares.defined() && recipe.method == Method::staged && recipe.size == 0) {
        stage_in_task(shares, masked);
    }
    for (const Expr& special : cases) {
        specialize_on(powers, special);
    }
    if (recipe.along == Along::y) {
        return {};  // Each plane is a stream that the processor follows by itself.
    }
    const int ahead = blocked ? 64 : 512;  // The fastest of those timed on Skylake.
    return {{"input", ahead, !blocked}, {"grad", ahead, !blocked}, {output.name(), ahead}};
}

}  // namespace saltern::lrn
