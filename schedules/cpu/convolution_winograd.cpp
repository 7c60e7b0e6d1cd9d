// A vector of channels takes a tile through both passes, with the stack between them. Each pass unrolls only
// the axis that it transforms: that fits 16 registers, and compiles several times faster than a whole tile.

#include <bit>

#include "schedules/convolution.h"
#include "schedules/cpu/directives.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;
using namespace schedules;

/// Schedules the last stage, and the pass down the columns that feeds it.
void by_vectors(Func output, Transform& stages, int lanes) {
    auto& [c, j, i, tiles, from, to, rows, down, transformed] = stages;
    const Var lane("lane"), stretch("stretch"), task("task");
    output.bound(j, 0, to)
        .bound(i, 0, rows)
        .split(c, c, lane, lanes)
        .reorder(lane, j, i, c)
        .vectorize(lane)
        .unroll(j);
    constexpr int tiles_per_task = 32;
    output.split(tiles[0], stretch, tiles[0], tiles_per_task, guard);
    parallel_over(output, {stretch, tiles[1], tiles[2], tiles[3]}, task);
    output.never_partition_all();

    down.compute_at(output, c)
        .store_in(MemoryType::Stack)
        .bound_extent(c, lanes)
        .bound(j, 0, from)
        .bound(i, 0, rows);
    bound_to_one(down, tiles);
    down.reorder(c, i, j).vectorize(c).unroll(i).never_partition_all();
    if (rows == 1) {
        down.unroll(j);
    }
}

// A tile's points are more streams than the hardware prefetcher follows. So they are prefetched one cache
// line ahead, and the image's pixels one tile ahead.
constexpr int line = 16;

}  // namespace

generators::Prefetches schedule(InputStages& stages, const generators::Prefetch& next_tile,
                                const Variant& /*variant*/, const detail::TargetInfo& target) {
    auto& [transform, inside, patches] = stages;
    auto& [c, j, i, tiles, from, to, rows, down, transformed] = transform;
    by_vectors(transformed, transform, target.lanes);
    inside.compute_at(transformed, tiles[0])
        .bound(j, 0, static_cast<int>(std::bit_ceil<unsigned>(from)))
        .vectorize(j)
        .unroll(i);
    bound_to_one(inside, tiles);
    patches.compute_at(down, j).bound_extent(c, target.lanes).vectorize(c).unroll(i);
    return {next_tile, {transformed.name(), line}};
}

generators::Prefetches schedule(OutputStages& stages, const Variant& /*variant*/,
                                const detail::TargetInfo& target) {
    auto& [transform, result, output] = stages;
    auto& [c, j, i, tiles, from, to, rows, down, transformed] = transform;
    by_vectors(output, transform, target.lanes);
    result.compute_at(output, i).bound_extent(c, target.lanes).bound(j, 0, to).bound_extent(i, 1);
    bound_to_one(result, tiles);
    unroll_tile(result, c, target.lanes, {j});
    unroll_updates(result, c, target.lanes, {j});
    const Expr next_tile = output.output_buffer().dim(3).stride();
    return {{output.name(), next_tile}, {"addend", next_tile}, {"products", line}};
}

}  // namespace saltern::convolution::winograd
