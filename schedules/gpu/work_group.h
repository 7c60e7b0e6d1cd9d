#pragma once

// Scheduling steps that GPU schedules have in common.

#include "schedules/directives.h"

namespace saltern::schedules {

/// A work-group's threads. `x` is a warp, and runs along a row so that its accesses coalesce.
struct WorkGroup {
    int width;
    int height;
    int depth = 1;
    Halide::Var x{"tx"};
    Halide::Var y{"ty"};
    Halide::Var z{"tz"};
    Halide::Var block{"block"};
    Halide::Var row{"row"};

    /// Orders the loops as `inner`, threads, `outer`, innermost first. The stage has split off `x` and `y`,
    /// and `z` unless the depth is 1.
    void spread(Halide::Stage stage, std::vector<Halide::VarOrRVar> inner,
                const std::vector<Halide::VarOrRVar>& outer = {}) const {
        for (const Halide::Var& thread : depth > 1 ? std::vector{x, y, z} : std::vector{x, y}) {
            stage.gpu_threads(thread);
            inner.emplace_back(thread);
        }
        inner.insert(inner.end(), outer.begin(), outer.end());
        stage.reorder(inner).never_partition_all();
    }

    /// Splits `loop` into the group's tiles, one for each of `z`, and `inner` within a tile.
    void split_deep(Halide::Stage stage, const Halide::VarOrRVar& loop, const Halide::Var& inner,
                    int tile) const {
        stage.split(loop, loop, inner, tile * depth, guard);
        if (depth > 1) {
            stage.split(inner, z, inner, tile, guard);
        }
    }

    /// Launches a group for each iteration of these outermost loops. They become one, since a grid has only
    /// three axes, and only the first goes past 65535.
    void launch_over(Halide::Stage stage, const std::vector<Halide::Var>& loops) const {
        fuse_loops(stage, loops, block);
        stage.gpu_blocks(block).never_partition_all();
    }

    /// Gives each row a warp. A thread takes an element from each of several rows and planes, which spreads
    /// the cost of the divisions that find its group's place.
    void cover_rows(Halide::Func stage, int rows, int planes = 1) const {
        const std::vector<Halide::Var> vars = stage.args();
        const Halide::Var plane("plane");
        stage.tile(vars[0], vars[1], x, y, width, height * rows, guard)
            .split(y, row, y, height, guard)
            .split(vars[2], vars[2], plane, planes, guard);
        spread(stage, {row, plane}, {vars.begin(), vars.end()});
        launch_over(stage, vars);
    }
};

/// Stores channels innermost, so that a tile's lie at constant offsets however long the rows are. Their count
/// is padded to be odd, which keeps neighbouring pixels on different banks.
inline void channels_innermost(Halide::Func staged, const Halide::Var& c, int channels) {
    const std::vector<Halide::Var> vars = staged.args();
    staged.reorder_storage(c, vars[0], vars[1]).bound_storage(c, channels | 1);
}

inline void unroll(Halide::Stage stage, const std::vector<Halide::Var>& loops) {
    for (const Halide::Var& loop : loops) {
        stage.unroll(loop);
    }
}

}  // namespace saltern::schedules
