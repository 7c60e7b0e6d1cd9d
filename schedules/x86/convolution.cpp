// A step of the sum loads a vector of weights for each of `vectors`, and a value for each of `pixels`, whose
// address also takes a general register.

#include "schedules/cpu/convolution.h"

namespace saltern::convolution {

Variants variants(const detail::TargetInfo& target) {
    using enum Method;
    if (target.isa == Isa::avx512) {
        return {
            // Each term loads a vector of its own, so these only need enough sums to hide the latency.
            {"depthwise-4", {.method = depthwise, .vectors = 4, .pixels = 6, .min_fill = 70}},
            {"depthwise-1", {.method = depthwise, .pixels = 8, .min_fill = 1}},
            // These have 24 sums, which leaves registers for the weights and one value.
            {"product-4", {.method = product, .vectors = 4, .pixels = 6, .min_fill = 85}},
            {"product-3", {.method = product, .vectors = 3, .pixels = 8, .min_fill = 85}},
            // Narrower tiles are held to ten pixels by the general registers.
            {"product-2", {.method = product, .vectors = 2, .pixels = 10, .min_fill = 80}},
            {"general", {.method = product, .pixels = 10}},
        };
    }
    if (target.isa == Isa::avx2) {
        return {
            {"depthwise", {.method = depthwise, .vectors = 2, .pixels = 5, .min_fill = 1}},
            // Twelve sums are the most that leave registers for the weights and one value.
            {"product-2", {.method = product, .vectors = 2, .pixels = 6, .min_fill = 85}},
            {"product-3", {.method = product, .vectors = 3, .pixels = 4, .min_fill = 80}},
            {"general", {.method = product, .pixels = 10}},
        };
    }
    return {
        {"depthwise", {.method = depthwise, .vectors = 2, .pixels = 5, .min_fill = 1}},
        // Without fused multiply-adds, the products need registers of their own.
        {"product-3", {.method = product, .vectors = 3, .pixels = 3, .min_fill = 80}},
        {"general", {.method = product, .pixels = 8}},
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
