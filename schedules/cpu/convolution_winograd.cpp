// A vector of channels takes a tile through both passes, with the stack between them. Each pass unrolls only
// the axis that it transforms: that fits 16 registers, and compiles several times faster than a whole tile.

#include "schedules/convolution.h"
#include "schedules/cpu/directives.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;
using namespace schedules;

void on_the_stack(Func stage, const Transform& stages, const LoopLevel& level, int lanes) {
    stage.compute_at(level)
        .store_in(MemoryType::Stack)
        .bound_extent(stages.c, lanes)
        .bound(stages.j, 0, stages.to);
    bound_to_one(stage, stages.tiles);
    stage.vectorize(stages.c);
}

/// A tile's points are more streams than the hardware prefetcher follows. So they are prefetched one cache
/// line ahead, and the image's pixels one tile ahead.
generators::Prefetches ahead(const OutputImageParam& image, int tile, const OutputImageParam& domain) {
    return {{image.name(), tile * image.dim(1).stride()}, {domain.name(), 16}};
}

}  // namespace

generators::Prefetches schedule(Transform& stages, const ImageParam& source, const Variant& /*variant*/,
                                const detail::TargetInfo& target) {
    auto& [c, j, i, tiles, from, to, across, transformed] = stages;
    const Var lane("lane"), task("task");
    transformed.bound(j, 0, to)
        .bound(i, 0, to)
        .split(c, c, lane, target.lanes)
        .reorder(lane, i, j, c)
        .vectorize(lane)
        .unroll(i);
    if (tiles.empty()) {
        constexpr int vectors_per_task = 64;
        transformed.split(c, task, c, vectors_per_task, guard).parallel(task);
    } else {
        parallel_over(transformed, tiles, task);
    }
    transformed.never_partition_all();
    on_the_stack(across.unroll(j).never_partition_all(), stages, LoopLevel(transformed, c), target.lanes);
    return tiles.empty() ? generators::Prefetches() : ahead(source, from - 2, transformed.output_buffer());
}

generators::Prefetches schedule(OutputStages& stages, const ImageParam& source, const Variant& /*variant*/,
                                const detail::TargetInfo& target) {
    auto& [transform, x, y, result, image] = stages;
    auto& [c, j, i, tiles, from, to, across, transformed] = transform;
    const Var lane("lane"), task("task");
    image.tile(x, y, j, i, to, to, guard)
        .split(c, c, lane, target.lanes)
        .reorder(lane, j, i, c, x, y)
        .vectorize(lane)
        .unroll(j);
    parallel_over(image, {x, y, tiles[2]}, task);
    image.never_partition_all();

    on_the_stack(across.unroll(j), transform, LoopLevel(image, c), target.lanes);
    on_the_stack(result.bound(i, 0, to).reorder(c, i, j).unroll(i), transform, LoopLevel(image, c),
                 target.lanes);
    for (int update = 0; update < result.num_update_definitions(); ++update) {
        result.update(update).reorder(c, j, i, result.rvars(update)[0]).vectorize(c);
    }
    return ahead(image.output_buffer(), to, source);
}

}  // namespace saltern::convolution::winograd
