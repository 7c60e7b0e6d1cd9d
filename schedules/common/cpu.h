#pragma once

// Scheduling steps that CPU schedules have in common.

#include <Halide.h>

#include <optional>
#include <vector>

namespace saltern::schedules {

inline constexpr auto guard = Halide::TailStrategy::GuardWithIf;
inline constexpr auto round_up = Halide::TailStrategy::RoundUp;

/// Makes one parallel loop, `task`, of these adjacent outermost loops.
inline void parallel_over(Halide::Stage stage, const std::vector<Halide::Var>& loops, const Halide::Var& task) {
    // Halide's bounds inference loses track of the remainders that undo a fusion, unless each has a name.
    // A guarded split gives it one, and a factor that is not plainly 1 keeps the guard from being dropped.
    const Halide::Expr one = Halide::Internal::promise_clamped(1, 1, 1);
    std::vector<Halide::VarOrRVar> order;
    for (const Halide::Var& loop : loops) {
        const Halide::Var once(loop.name() + "_once");
        stage.split(loop, loop, once, one, guard);
        order.insert(order.begin(), once);
        order.emplace_back(loop);
    }
    stage.reorder(order).rename(loops.front(), task);
    for (auto loop = loops.begin() + 1; loop != loops.end(); ++loop) {
        stage.fuse(task, *loop, task);
    }
    stage.parallel(task);
}

/// A row length for floats that is an odd number of cache lines, so that rows spread over all cache sets.
inline Halide::Expr odd_lines(const Halide::Expr& width) {
    return (width + 15) / 32 * 32 + 16;
}

/// Vectorises `x` and unrolls it and the other loops, which must all have constant extents.
inline void unroll_tile(Halide::Stage stage, const Halide::Var& x, int lanes, const std::vector<Halide::Var>& others) {
    stage.vectorize(x, lanes).unroll(x);
    for (const Halide::Var& loop : others) {
        stage.unroll(loop);
    }
}

/// Says that the stage is computed for one value of each of these at a time, which Halide cannot always see.
inline void one_at_a_time(Halide::Func stage, const std::vector<Halide::Var>& vars) {
    for (const Halide::Var& var : vars) {
        stage.bound_extent(var, 1);
    }
}

/// The stage's loops for when the condition holds: a second copy, unless that is settled at compile time.
inline std::optional<Halide::Stage> specialize_on(Halide::Stage stage, const Halide::Expr& condition) {
    const Halide::Expr settled = Halide::Internal::simplify(condition);
    if (is_const(settled)) {
        return is_const_one(settled) ? std::optional(stage) : std::nullopt;
    }
    return stage.specialize(condition);
}

/// Schedules a zero-padded copy of rows, `width` lattice points at `pitch`, stored as (x, c, y).
inline void pack_rows(Halide::Func packed, const Halide::Expr& width, const Halide::Expr& pitch, int lanes) {
    const std::vector<Halide::Var> vars = packed.args();
    const Halide::Var &x = vars[0], &y = vars[1], &c = vars[2];
    packed.reorder_storage(x, c, y).bound_storage(x, odd_lines(width));
    packed.reorder(x, c, y).vectorize(x, lanes, round_up).never_partition(c, y);
    // Rows are short. Where loads can be masked, that costs less than peeling off a row's ends.
    if (auto dense = specialize_on(packed, pitch == 1); dense && lanes >= 8) {
        dense->never_partition(x);
    }
    specialize_on(packed, pitch == 2);
}

}  // namespace saltern::schedules
