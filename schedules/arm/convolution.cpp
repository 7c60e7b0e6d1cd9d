// A step of the sum needs a register for each of `vectors` and for each of `pixels`, beside the sums.
// `./dev arm-loops` fails if a tile spills.

#include "schedules/cpu/convolution.h"

namespace saltern::convolution {

Variants variants(const detail::TargetInfo& /*target*/) {
    using enum Method;
    return {
        // Each term loads a vector of its own, which leaves room for 16 sums.
        {"depthwise", {.method = depthwise, .vectors = 4, .pixels = 4, .min_fill = 1}},
        // These take 29 and 31 of the 32 registers.
        {"product-4", {.method = product, .vectors = 4, .pixels = 5, .min_fill = 80}},
        {"product-3", {.method = product, .vectors = 3, .pixels = 7, .min_fill = 80}},
        // This tile is one vector wide, so any number of columns fills it.
        {"general", {.method = product, .pixels = 10}},
    };
}

/// A transform takes one vector of channels at a time, so it has nothing to choose.
Variant winograd::transform_variant(int tile, const detail::TargetInfo& /*target*/) {
    return {.method = Method::winograd, .winograd_tile = tile};
}

generators::Prefetches schedule(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target) {
    schedule_for_cpu(stages, tiling, target);
    return prefetch_next(stages, tiling);
}

}  // namespace saltern::convolution
