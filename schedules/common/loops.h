#pragma once

// Scheduling steps for any target.

#include <Halide.h>

#include <optional>
#include <vector>

namespace saltern::schedules {

inline constexpr auto guard = Halide::TailStrategy::GuardWithIf;
inline constexpr auto round_up = Halide::TailStrategy::RoundUp;

/// Makes one loop, `fused`, of these adjacent outermost loops. Returns the level just inside it, where a ring
/// must be stored: any further out, Halide would slide it over single iterations and then not fold it.
inline Halide::Var fuse_loops(Halide::Stage stage, const std::vector<Halide::Var>& loops,
                              const Halide::Var& fused) {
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
    stage.reorder(order).rename(loops.front(), fused);
    for (auto loop = loops.begin() + 1; loop != loops.end(); ++loop) {
        stage.fuse(fused, *loop, fused);
    }
    return order.front().var;
}

/// Says that the stage is computed for one value of each of these at a time, which Halide cannot always see.
inline void one_at_a_time(Halide::Func stage, const std::vector<Halide::Var>& vars) {
    for (const Halide::Var& var : vars) {
        stage.bound_extent(var, 1);
    }
}

/// An update that scatters, and never to one element twice. Its loops may then run in any order, or at once.
inline Halide::Stage scatter_of(Halide::Func target) {
    for (Halide::Internal::Dim& loop : target.function().update(0).schedule().dims()) {
        loop.dim_type = loop.is_rvar() ? Halide::Internal::DimType::PureRVar : loop.dim_type;
    }
    return target.update();
}

/// The stage's loops for when the condition holds: a second copy, unless that is settled at compile time.
inline std::optional<Halide::Stage> specialize_on(Halide::Stage stage, const Halide::Expr& condition) {
    const Halide::Expr settled = Halide::Internal::simplify(condition);
    if (is_const(settled)) {
        return is_const_one(settled) ? std::optional(stage) : std::nullopt;
    }
    return stage.specialize(condition);
}

}  // namespace saltern::schedules
