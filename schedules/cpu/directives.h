#pragma once

// Scheduling steps that CPU schedules have in common.

#include "schedules/directives.h"

namespace saltern::schedules {

/// Makes one parallel loop, `task`, of these adjacent outermost loops. Returns the level just inside it.
inline Halide::Var parallel_over(Halide::Stage stage, const std::vector<Halide::Var>& loops,
                                 const Halide::Var& task) {
    Halide::Var inside = fuse_loops(stage, loops, task);
    stage.parallel(task);
    return inside;
}

/// A row length for floats that is an odd number of cache lines, so that rows spread over all cache sets.
inline Halide::Expr odd_lines(const Halide::Expr& width) {
    return (width + 15) / 32 * 32 + 16;
}

/// Vectorises `x` and unrolls it and the other loops, which must all have constant extents.
inline void unroll_tile(Halide::Stage stage, const Halide::Var& x, int lanes,
                        const std::vector<Halide::Var>& others) {
    stage.vectorize(x, lanes).unroll(x);
    for (const Halide::Var& loop : others) {
        stage.unroll(loop);
    }
}

/// Does the same for each of a stage's conditional updates, inside the loop that carries its condition.
inline void unroll_updates(Halide::Func stage, const Halide::Var& x, int lanes,
                           const std::vector<Halide::Var>& others) {
    for (int update = 0; update < stage.num_update_definitions(); ++update) {
        std::vector<Halide::VarOrRVar> order = {x};
        order.insert(order.end(), others.begin(), others.end());
        order.emplace_back(stage.rvars(update)[0]);
        unroll_tile(stage.update(update).reorder(order).never_partition_all(), x, lanes, others);
    }
}

}  // namespace saltern::schedules
