#pragma once

// How a row of Winograd kernels is made, and from that, which problems it takes and with which tile.

#include "runtime/convolution/recipe.h"
#include "runtime/winograd/spec.h"

namespace saltern::winograd {

/// As a tile, these stand for the choice among all, and for the direct convolution.
inline constexpr int any_tile = 0;
inline constexpr int no_tile = 1;

/// A convolution's recipe for the product, or `depthwise` for a transform, and the tile: `product tile_m=8
/// tile=4`.
struct Recipe {
    convolution::Recipe sweep;
    int tile = any_tile;

    /// Those that the row has transforms for.
    [[nodiscard]] std::span<const int> tiles() const;
};

Recipe parse_recipe(std::string_view text);
std::string describe(const Recipe& recipe);

/// A transform's row has just that kernel. Any other has a sweep and a fill, then these for each of its
/// tiles.
inline constexpr std::array transforms = {Stage::input, Stage::filter, Stage::output};
inline constexpr size_t first_transform = 2;

/// The problem's tile, or else the recipe's, or else the cheapest.
int tile_for(const Recipe& recipe, const Spec& spec, const detail::TargetInfo& target);

/// What the row's sweep computes with that tile: a group for each point of it, or the direct convolution.
convolution::Spec swept(const Spec& spec, int tile);

/// Why the recipe declines the problem, or nothing.
std::string objection(const Recipe& recipe, const Spec& spec, const detail::TargetInfo& target);

/// Whether an autoscheduled kernel for the one takes the other, as far as its recipe does not say.
bool same_class(const Spec& example, const Spec& wanted);

}  // namespace saltern::winograd
