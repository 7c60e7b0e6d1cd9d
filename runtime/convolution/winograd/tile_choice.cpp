// Which tile a problem takes, and what that leaves for the sweep.

#include <algorithm>

#include "runtime/convolution/variant.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

/// Estimates the layer's time with that tile, in units of one vector multiply-add.
double cost(const Spec& spec, int tile, const TargetInfo& target) {
    constexpr double to_store = 10;
    constexpr double to_transform = 32;  // Per point of a tile; fitted on Skylake to layers of few channels.
    constexpr double to_stream = 9;      // The cost of a vector of weights from beyond the level-2 cache.
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const double depth = real(spec.in_channels());
    const double inputs = real(ceil_div(spec.in_channels(), target.lanes));
    const double outputs = real(ceil_div(spec.out_channels(), target.lanes));
    const double tiles = real(spec.grid(tile).elements());
    if (tile == no_tile) {
        // Taps that only meet padding are skipped.
        const auto taps = [&](const Axis& axis) {
            return real(std::min<int64_t>(axis.small + axis.large - 1, 3));
        };
        const double terms = depth * taps(spec.axes[1]) * taps(spec.axes[2]);
        return outputs * (terms * (tiles + to_stream) + to_store * tiles) + to_store * inputs * tiles;
    }
    constexpr double tiles_per_block = 48;
    const double product =
        depth * (tiles + to_stream * std::max(tiles / tiles_per_block, 1.0)) + to_store * tiles;
    return real(points_of(tile)) * (outputs * product + to_transform * (inputs + outputs) * tiles);
}

}  // namespace

int tile_for(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (spec.tile != any_tile || variant.winograd_tile != any_tile) {
        return spec.tile != any_tile ? spec.tile : variant.winograd_tile;
    }
    return std::ranges::min({no_tile, 2, 4, 6}, {}, [&](int tile) {
        const bool indexable = points_of(tile) * spec.in_channels() * spec.out_channels() < max_extent / 2;
        return tile == no_tile || indexable ? cost(spec, tile, target)
                                            : std::numeric_limits<double>::infinity();
    });
}

Spec between_transforms(const Spec& spec, int tile) {
    if (tile == no_tile) {
        return spec;
    }
    // The product stage's tensors have their tiles innermost, so there the tiles are the columns.
    int64_t pixels = std::max<int64_t>(spec.grid(tile).elements(), 1);
    int64_t columns = spec.out_channels();
    if (spec.stage == WinogradStage::product) {
        std::swap(pixels, columns);
    }
    return {.problem = spec.problem,
            .rank = 1,
            .axes = {{{}, {}, {.small = pixels, .large = pixels}}},
            .batch = 1,
            .groups = points_of(tile),
            .small_channels = columns,
            .large_channels = spec.in_channels()};
}

}  // namespace saltern::convolution::winograd
