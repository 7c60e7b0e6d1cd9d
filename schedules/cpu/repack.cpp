#include "schedules/repack.h"

namespace saltern::repack {

using namespace Halide;

generators::Prefetches schedule(Stages& stages, const OutputImageParam& source,
                                const detail::TargetInfo& target) {
    auto& [x, y, z, w, loaded, output] = stages;
    const OutputImageParam copy = output.output_buffer();
    const Expr width = copy.dim(0).extent();
    const Expr height = copy.dim(1).extent();
    const Expr dense = copy.dim(0).stride() == 1;
    const int side =
        std::min(target.lanes, 8);  // LLVM's 16x16 transposes are no faster, and slow to compile.
    const Var xi("xi"), yi("yi"), xo("xo"), yo("yo"), task("task"), step("step");

    // A task copies about this many elements, in patches of at most `columns` by `rows`.
    constexpr int task_elements = 16384;
    const auto in_tasks = [&](Stage stage, int tile_width, int tile_height, int columns, int rows,
                              TailStrategy tail) {
        const Expr patches = max(task_elements / max(min(width, columns) * min(height, rows), 1), 1);
        stage.tile(x, y, xi, yi, tile_width, tile_height, tail)
            .tile(x, y, xo, yo, x, y, columns / tile_width, rows / tile_height, TailStrategy::GuardWithIf)
            .fuse(xo, yo, task)
            .fuse(task, z, task)
            .fuse(task, w, task)
            .split(task, task, step, patches, TailStrategy::GuardWithIf)
            .parallel(task)
            .vectorize(xi)
            .unroll(yi);
    };
    const Expr straight = dense && source.dim(0).stride() == 1 && width >= target.lanes;
    const Expr transposing = dense && source.dim(1).stride() == 1 && width >= side && height >= side;
    in_tasks(output.specialize(straight), target.lanes, 1, 4096, 4, TailStrategy::ShiftInwards);
    in_tasks(output.specialize(transposing), side, side, 128, 128, TailStrategy::ShiftInwards);
    // Filling a vector from strided elements takes longer than moving them one by one.
    in_tasks(output, 1, 1, 256, 16, TailStrategy::GuardWithIf);

    // A square is loaded along y and leaves along x. The shuffles between are the interleaved store.
    loaded.compute_at(output, x);
    loaded.specialize(straight).vectorize(x);
    loaded.specialize(transposing).reorder(y, x).vectorize(y).unroll(x);

    // In both tensors a patch has more rows than the hardware prefetcher follows, so each square
    // prefetches for a later one.
    return {{output.name(), select(transposing, 2 * side * copy.dim(1).stride(), 256)}, {"source", 4 * side}};
}

}  // namespace saltern::repack
