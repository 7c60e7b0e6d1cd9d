// These fit about 80 registers and 16 KiB of local memory. A device that has no room for a grid's 256 threads
// takes the sweep.

#include "schedules/gpu/convolution.h"

namespace saltern::convolution {

Variants variants(const detail::TargetInfo& /*target*/) {
    using enum Method;
    return {
        {"direct", {.method = direct, .pixels = 4}},
        {"64x64", {.method = blocked, .vectors = 4, .pixels = 4}},
        {"64x16", {.method = blocked, .vectors = 1, .pixels = 4}},
        {"tile-4", {.method = blocked, .winograd_tile = 4, .vectors = 4, .pixels = 4}},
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
