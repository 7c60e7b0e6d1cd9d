// These fit 64 registers and 16 KiB of local memory.

#include "schedules/gpu/convolution.h"

namespace saltern::convolution {

Variants variants(const detail::TargetInfo& /*target*/) {
    using enum Method;
    return {
        // No value is read twice, so a small tile leaves room for more work-groups.
        {"depthwise", {.method = depthwise, .pixels = 4, .group_y = 4, .min_fill = 1}},
        // This is the widest tile that fits.
        {"product-2", {.method = product, .vectors = 2, .pixels = 8, .group_y = 4, .min_fill = 75}},
        // This one has 64 threads, which every device allows.
        {"general", {.method = product, .pixels = 8, .group_y = 2}},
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
