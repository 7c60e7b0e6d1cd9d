#include "schedules/gpu/convolution.h"

namespace saltern::convolution {

Variants variants(const detail::TargetInfo& /*target*/) {
    using enum Method;
    return {
        // For depthwise layers, where no value is read twice.
        {"direct", {.method = direct, .pixels = 4}},
        // These are named for a block's rows and columns. The first makes 16 multiply-adds for each load.
        {"128x128", {.method = blocked, .vectors = 8, .pixels = 8}},
        {"128x64", {.method = blocked, .vectors = 4, .pixels = 8}},
        {"64x64", {.method = blocked, .vectors = 4, .pixels = 4}},
        {"64x16", {.method = blocked, .vectors = 1, .pixels = 4}},
        // For Winograd's operator, the columns are tiles, of which a small image has few.
        {"tile-4", {.method = blocked, .winograd_tile = 4, .vectors = 8, .pixels = 4}},
        {"tile-4-small", {.method = blocked, .winograd_tile = 4, .vectors = 2, .pixels = 4}},
        // A sweep takes what no grid does, and Winograd's products.
        {"general", {.method = product, .vectors = 2, .pixels = 8, .group_y = 8}},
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
