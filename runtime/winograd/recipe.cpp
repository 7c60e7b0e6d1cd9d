#include "runtime/winograd/recipe.h"

#include <algorithm>

#include "runtime/problem/common_keys.h"

namespace saltern::winograd {
namespace {

using namespace detail;

constexpr auto tile_names =
    std::to_array<Named<int>>({{"any", any_tile}, {"none", no_tile}, {"2", 2}, {"4", 4}, {"6", 6}});

/// In the time of one vector multiply-add.
double cost(const Spec& spec, int tile, const TargetInfo& target) {
    constexpr double to_store = 10;
    constexpr double to_transform = 32;  // For each point. Fitted on Skylake, to layers of few channels.
    constexpr double to_stream = 9;      // A vector of weights from beyond the level-2 cache.
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const double depth = real(spec.in_channels());
    const double inputs = real(ceil_div(spec.in_channels(), target.lanes));
    const double outputs = real(ceil_div(spec.out_channels(), target.lanes));
    const double tiles = real(spec.grid(tile).elements());
    if (tile == no_tile) {
        // Taps that only meet padding are skipped.
        const auto taps = [&](const convolution::Axis& axis) {
            return real(std::min<int64_t>(axis.small + axis.large - 1, 3));
        };
        const double terms = depth * taps(spec.layer.axes[1]) * taps(spec.layer.axes[2]);
        return outputs * (terms * (tiles + to_stream) + to_store * tiles) + to_store * inputs * tiles;
    }
    constexpr double tiles_per_block = 48;
    const double product =
        depth * (tiles + to_stream * std::max(tiles / tiles_per_block, 1.0)) + to_store * tiles;
    return real(points_of(tile)) * (outputs * product + to_transform * (inputs + outputs) * tiles);
}

}  // namespace

std::span<const int> Recipe::tiles() const {
    return tile == any_tile ? std::span<const int>(tile_sizes) : std::span(&tile, tile == no_tile ? 0 : 1);
}

Recipe parse_recipe(std::string_view text) {
    const Problem settings = recipe_settings(text);
    KeyReader keys(settings);
    const Recipe recipe{convolution::read_recipe(keys), keys.choice("tile", tile_names, any_tile)};
    std::ignore = keys.finish();
    return recipe;
}

std::string describe(const Recipe& recipe) {
    if (recipe.tile == any_tile) {
        return convolution::describe(recipe.sweep);
    }
    return recipe.tile == no_tile ? "no tile given" : concat("tile=", recipe.tile);
}

int tile_for(const Recipe& recipe, const Spec& spec, const TargetInfo& target) {
    if (spec.tile != any_tile || recipe.tile != any_tile) {
        return spec.tile != any_tile ? spec.tile : recipe.tile;
    }
    return std::ranges::min({no_tile, 2, 4, 6}, {}, [&](int tile) {
        const bool indexable = points_of(tile) * spec.in_channels() * spec.out_channels() < max_extent / 2;
        return tile == no_tile || indexable ? cost(spec, tile, target)
                                            : std::numeric_limits<double>::infinity();
    });
}

convolution::Spec swept(const Spec& spec, int tile) {
    if (tile == no_tile) {
        return spec.layer;
    }
    // The stage's tensors have their tiles innermost, so there those are the columns.
    int64_t pixels = std::max<int64_t>(spec.grid(tile).elements(), 1);
    int64_t columns = spec.out_channels();
    if (spec.stage == Stage::product) {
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

std::string objection(const Recipe& recipe, const Spec& spec, const TargetInfo& target) {
    const int tile = tile_for(recipe, spec, target);
    if (spec.stage != Stage::product && recipe.tile != any_tile && recipe.tile != tile) {
        return concat("the kernel has no transform for tile=", tile);
    }
    const bool sweeps = spec.stage == Stage::product || spec.stage == Stage::whole;
    if (recipe.sweep.method == (sweeps ? convolution::Method::depthwise : convolution::Method::product)) {
        return sweeps ? "the kernel's method must be product" : "a transform's method must be depthwise";
    }
    return sweeps ? convolution::objection(recipe.sweep, swept(spec, tile), target) : "";
}

bool same_class(const Spec& example, const Spec& wanted) {
    return wanted.stage != Stage::output || example.layer.activation.kind == wanted.layer.activation.kind;
}

}  // namespace saltern::winograd
