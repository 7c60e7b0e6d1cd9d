#include "runtime/convolution/winograd/blocks.h"

namespace saltern::convolution::winograd {

using namespace detail;

Blocks::Blocks(const Setup<Variant>& setup, const Transforms& transforms, int64_t channels)
    : tiles_(transforms.tiles()) {
    const auto& [spec, variant, row, target, threads] = setup;
    const int64_t per_tile = Domain::elements(transforms.tile(), 1, channels + 16);
    const int64_t tiles = std::max<int64_t>(tiles_, 1);
    if (!setup.on_cpu()) {
        constexpr int64_t fills_a_gpu = int64_t{1} << 25;
        size_ = even_part(tiles, fills_a_gpu / per_tile);
    } else {
        // Each block fetches all the weights. If they are many, that costs more than a block
        // that outgrows the cache.
        const int64_t for_weights = spec.stage == WinogradStage::whole
                                        ? spec.in_channels() * spec.out_channels() / (channels * 2)
                                        : 0;
        const int64_t most = round_up(
            std::max({variant.cache_kb * int64_t{256} / per_tile, for_weights, int64_t{1}}), variant.pixels);
        shared_ = tiles < threads * std::max<int64_t>(for_weights, variant.pixels);
        const int64_t count = round_up(ceil_div(tiles, most), threads);
        size_ = std::min(shared_ ? tiles : round_up(ceil_div(tiles, count), variant.pixels),
                         std::max<int64_t>(max_extent / per_tile, 1));
    }
    if (per_tile > max_extent) {
        objection_ = concat("one tile of all its channels is more than the ", max_extent,
                            " elements that a kernel can index");
    }
    const int64_t elements = 2 * size_ * per_tile * (shared_ ? 1 : threads);
    scratch_bytes_ = (elements + 4 * (channels + 256)) * sizeof(float) + threads * task_scratch_bytes;
}

}  // namespace saltern::convolution::winograd
