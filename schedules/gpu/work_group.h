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

    /// Gives each row a warp. A thread takes an element from each of several rows, which spreads the cost of
    /// the divisions that find its group's place.
    void cover_rows(Halide::Func stage, int rows) const {
        const std::vector<Halide::Var> vars = stage.args();
        stage.tile(vars[0], vars[1], x, y, width, height * rows, guard).split(y, row, y, height, guard);
        spread(stage, {row}, {vars.begin(), vars.end()});
        launch_over(stage, vars);
    }
};

/// Stores channels innermost, so that a tile's lie at constant offsets however long the rows are. Their count
/// is padded to be odd, which keeps neighbouring pixels on different banks.
inline void channels_innermost(Halide::Func staged, const Halide::Var& c, int channels) {
    const std::vector<Halide::Var> vars = staged.args();
    staged.reorder_storage(c, vars[0], vars[1]).bound_storage(c, channels | 1);
}

/// Launches the one update of a flat output, which no two threads make to the same element.
inline Halide::Stage scatter_from_threads(Halide::Func output, const Halide::RVar& thread,
                                          const Halide::RVar& block) {
    // The pure definition does nothing, but on the host it would ask for host memory.
    output.gpu_single_thread();
    return scatter_of(output).gpu_threads(thread).gpu_blocks(block).never_partition_all();
}

/// Gives the stage's first axes these extents, and the rest one value at a time.
inline void bound_to(Halide::Func stage, const std::vector<int>& extents) {
    const std::vector<Halide::Var> vars = stage.args();
    for (size_t axis = 0; axis < extents.size(); ++axis) {
        stage.bound(vars[axis], 0, extents[axis]);
    }
    bound_to_one(stage, {vars.begin() + std::ssize(extents), vars.end()});
}

/// For a stage that outlasts a barrier, and of which each thread touches only its own part.
inline void in_group_registers(Halide::Func stage, const Halide::LoopLevel& group,
                               const std::vector<int>& extents) {
    bound_to(stage.compute_at(group).store_in(Halide::MemoryType::Register), extents);
}

inline const Halide::Var table_thread("filler");

/// A work-group's threads fill in the entries, which are the table's first axis.
inline void table_in_local_memory(Halide::Func table, const Halide::LoopLevel& level, int entries,
                                  int threads) {
    const Halide::Var entry = table.args().front();
    bound_to(table.compute_at(level).store_in(Halide::MemoryType::GPUShared), {entries});
    table.split(entry, entry, table_thread, threads, guard).reorder(entry, table_thread);
    table.unroll(entry).gpu_threads(table_thread).never_partition_all();
}

inline void unroll(Halide::Stage stage, const std::vector<Halide::Var>& loops) {
    for (const Halide::Var& loop : loops) {
        stage.unroll(loop);
    }
}

}  // namespace saltern::schedules
