// A task takes its rows a tile's width at a time, so that the source rows that they share stay in the level-1
// cache.

#include "schedules/convolution.h"
#include "schedules/cpu/directives.h"

namespace saltern::convolution {

using namespace Halide;
using namespace schedules;

generators::Prefetches schedule(SlidingStages& stages, const SlidingWindow& window,
                                const detail::TargetInfo& target) {
    auto& [lane, pixel, row, tap_x, tap_y, tile, terms, stored, columns, weights, sums, result, output] =
        stages;
    const RVar each_vector = stored[3], each_tile_x = stored[5], each_task = stored[6];
    const int lanes = target.lanes;
    scatter_of(output)
        .parallel(each_task)
        .vectorize(stored[0])
        .unroll(stored[1])
        .unroll(stored[2])
        .never_partition_all();

    for (Func* stage : {&sums, &result}) {
        stage->compute_at(output, each_vector)
            .bound(lane, 0, lanes)
            .bound(pixel, 0, window.tile_pixels())
            .bound(row, 0, window.tile_rows(target));
        bound_to_one(*stage, tile);
        unroll_tile(*stage, lane, lanes, {pixel, row});
    }
    unroll_updates(result, lane, lanes, {pixel, row});

    Stage adding = sums.update().reorder(lane, pixel, row, terms.x, terms.y, terms.z, terms.w);
    unroll_tile(adding.never_partition_all().unroll(terms.y), lane, lanes, {pixel, row});
    // The known taps stay in registers while the source's pixels pass them.
    columns.compute_at(output, each_tile_x);
    if (window.taps == 0) {
        columns.reorder_storage(pixel, tap_x).reorder(pixel, tap_x).vectorize(pixel);
        bound_to_one(weights.compute_at(sums, terms.x), {tap_x, tap_y});
    } else if (window.square) {
        adding.unroll(terms.x).unroll(terms.z);
        columns.unroll(tap_x);
        weights.compute_at(sums, terms.w).bound(tap_x, 0, window.taps).bound(tap_y, 0, window.taps);
    } else {
        adding.unroll(terms.x);
        columns.unroll(tap_x);
        bound_to_one(weights.compute_at(sums, terms.y).bound(tap_x, 0, window.taps), {tap_y});
    }
    const std::vector<Var> vars = weights.args();
    bound_to_one(weights, {vars.begin() + 3, vars.end()});
    unroll_tile(weights.bound(lane, 0, lanes), lane, lanes, {tap_x, tap_y});
    // A scatter's phases write with gaps, which the processor's own prefetcher does not follow.
    if (window.taps != 2) {
        return {};
    }
    return {{output.name(), window.tile_pixels() * output.output_buffer().dim(1).stride()}};
}

}  // namespace saltern::convolution
