#pragma once

// Scheduling steps that CPU schedules have in common.

#include "schedules/common/loops.h"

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
