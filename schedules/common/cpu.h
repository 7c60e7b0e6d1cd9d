#pragma once

// Scheduling steps that CPU schedules have in common.

#include <Halide.h>

#include <vector>

namespace saltern::schedules {

inline constexpr auto guard = Halide::TailStrategy::GuardWithIf;
inline constexpr auto round_up = Halide::TailStrategy::RoundUp;

/// Makes one parallel loop, `task`, of these adjacent outermost loops.
inline void parallel_over(Halide::Stage stage, const std::vector<Halide::Var>& loops, const Halide::Var& task) {
    stage.rename(loops.front(), task);
    for (size_t i = 1; i < loops.size(); ++i) {
        stage.fuse(task, loops[i], task);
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

/// Compiles the stage a second time for the condition, unless it is settled at compile time.
inline void specialize_on(Halide::Stage stage, const Halide::Expr& condition) {
    if (!is_const(Halide::Internal::simplify(condition))) {
        stage.specialize(condition);
    }
}

}  // namespace saltern::schedules
