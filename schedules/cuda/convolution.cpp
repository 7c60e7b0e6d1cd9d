// A thread reads `vectors + pixels` words of shared memory for each step of its tile. These sizes have not
// been tuned on hardware.

#include "schedules/gpu/convolution.h"

namespace saltern::convolution {

Variants variants(const detail::TargetInfo& /*target*/) {
    using enum Method;
    return {
        // No value is read twice, so a small tile leaves room for more blocks.
        {"depthwise", {.method = depthwise, .pixels = 4, .group_y = 8, .min_fill = 1}},
        // The wider the tile, the more multiply-adds for each word, where the columns fill it.
        {"product-4", {.method = product, .vectors = 4, .pixels = 8, .group_y = 8, .min_fill = 75}},
        {"product-2", {.method = product, .vectors = 2, .pixels = 8, .group_y = 8, .min_fill = 75}},
        // This tile is one warp wide, so it wastes least on few columns.
        {"general", {.method = product, .pixels = 8, .group_y = 4}},
    };
}

/// A thread keeps a whole tile in registers, so a work-group has few threads.
Variant winograd::transform_variant(int tile, const detail::TargetInfo& /*target*/) {
    return {.method = Method::winograd, .winograd_tile = tile, .group_y = 2};
}

generators::Prefetches schedule(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target) {
    schedule_for_gpu(stages, tiling, target);
    return {};
}

}  // namespace saltern::convolution
