#include "runtime/winograd/blocks.h"

namespace saltern::winograd {

using namespace detail;

Blocks::Blocks(const Transforms& transforms, const Implementation& row, int64_t channels, int threads)
    : tiles_(transforms.tiles()) {
    const Spec& spec = transforms.spec();
    const convolution::Recipe recipe = parse_recipe(row.recipe).sweep;
    const int64_t per_tile = Domain::elements(transforms.tile(), 1, channels + 16);
    const int64_t tiles = std::max<int64_t>(tiles_, 1);
    const bool autoscheduled = recipe.method == convolution::Method::direct;
    if (autoscheduled || row.backend != Backend::cpu) {
        // An autoscheduler's tiles need large extents, and a GPU much work.
        constexpr int64_t on_device = int64_t{1} << 25;
        size_ = even_part(tiles, (autoscheduled ? max_extent : on_device) / per_tile);
    } else {
        // Each block fetches all the weights. Many of those cost more than a block that outgrows the cache.
        const int64_t for_weights =
            spec.stage == Stage::whole ? spec.in_channels() * spec.out_channels() / (channels * 2) : 0;
        const int64_t most = round_up(
            std::max({recipe.cache_kb * int64_t{256} / per_tile, for_weights, int64_t{1}}), recipe.tile_m);
        shared_ = tiles < threads * std::max<int64_t>(for_weights, recipe.tile_m);
        const int64_t count = round_up(ceil_div(tiles, most), threads);
        size_ = std::min(shared_ ? tiles : round_up(ceil_div(tiles, count), recipe.tile_m),
                         std::max<int64_t>(max_extent / per_tile, 1));
    }
    if (per_tile > max_extent) {
        objection_ = concat("one tile of all its channels is more than the ", max_extent,
                            " elements that a kernel can index");
    }
    // An autoscheduler may store any stage whole, rounded up to its tiles.
    const int64_t elements = (autoscheduled ? 8 : 2) * size_ * per_tile * (shared_ ? 1 : threads) +
                             (autoscheduled ? threads << 19 : 0);
    scratch_bytes_ =
        (elements + 4 * (channels + 256)) * sizeof(float) + threads * convolution::task_scratch_bytes;
}

}  // namespace saltern::winograd
