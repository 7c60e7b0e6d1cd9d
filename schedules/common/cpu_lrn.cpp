// A task stages its part of x with zeros around it, so that window sums are plain loads from the level-1 cache,
// whatever the layout and the type.

#include "schedules/common/cpu.h"
#include "schedules/lrn.h"

namespace saltern::lrn {

using namespace Halide;
using namespace schedules;

// Four rows hide the latency of a sum, and with the power's constants they fit 16 registers.
std::vector<NamedRecipe> recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"planes-bf16", "tiled along=y dtype=bf16 tile_y=4"},
        {"planes", "tiled along=y tile_y=4"},
        {"rows-bf16", "tiled along=x dtype=bf16 tile_y=4"},
        {"rows", "tiled along=x tile_y=4"},
        {"blocks-16-bf16", "tiled along=x block=16 dtype=bf16 tile_y=4"},
        {"blocks-16", "tiled along=x block=16 tile_y=4"},
        {"blocks-8", "tiled along=x block=8 tile_y=4"},
        {"general-bf16", "tiled dtype=bf16 tile_y=4"},
        {"general", "tiled tile_y=4"},
    };
}

void schedule(Stages& stages, const Recipe& recipe, const PerAxis& task, const detail::TargetInfo& target) {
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
    in_tiles(output, guard).split(y, yo, y, max(task[1] / recipe.tile_y, 1), guard).split(w, wo, w, max(task[3], 1), guard);
    output.split(z, zo, z, max(blocked ? (task[0] + recipe.block - 1) / recipe.block : task[2], 1), guard);
    output.split(x, xo, x, blocked ? Expr(recipe.block / lanes) : max(task[0] / lanes, 1), guard);
    output.reorder(lane, row, x, y, z, w, xo, yo, zo, wo, n).never_partition(z, w);
    const LoopLevel in_task(output, parallel_over(output, {xo, yo, zo, wo, n}, tasks));

    const auto stage_in_task = [&](Func stage) {
        one_at_a_time(stage.compute_at(in_task).align_storage(x, lanes), {n});
        if (blocked) {
            stage.align_bounds(x, lanes);
        }
        // Where loads can be masked, that costs less than peeling off a row's ends.
        in_tiles(stage, round_up).never_partition(y, z, w).partition(x, target.lanes >= 8 ? Partition::Never : Partition::Auto);
    };
    const auto sum_in_registers = [&](Func sums, const Func& consumer) {
        one_at_a_time(sums.compute_at(consumer, x).bound_extent(x, lanes).bound_extent(y, recipe.tile_y), {z, w, n});
        std::vector<VarOrRVar> order = {x, y};
        std::ranges::copy(sums.rvars(), std::back_inserter(order));
        sums.vectorize(x).unroll(y).update().reorder(order).vectorize(x).unroll(y);
    };
    stage_in_task(values);
    Func& powers = terms.defined() ? terms : output;
    sum_in_registers(squares, powers);
    if (terms.defined()) {
        stage_in_task(terms);
        stage_in_task(shares);
        sum_in_registers(shared, output);
    }
    for (const Expr& special : cases) {
        specialize_on(powers, special);
    }
}

}  // namespace saltern::lrn
