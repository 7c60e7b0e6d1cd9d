#pragma once

// Whether a problem takes Winograd's method, and with which tile.

#include <vector>

#include "runtime/convolution/variant.h"

namespace saltern::convolution::winograd {

/// What a run gets. It has to transform plain weights each time.
enum class Weights { packed, plain };

/// The problem's tile, or else the variant's, or else `no_tile` and all that suit the layer. They do not
/// depend on the batch or on the image's size.
std::vector<int> tiles_to_consider(const Variant& variant, const Spec& spec,
                                   const detail::TargetInfo& target);

/// The same tiles, with the cheapest first.
std::vector<int> tiles_by_cost(const Variant& variant, const Spec& spec, const detail::TargetInfo& target,
                               Weights weights = Weights::packed);

/// The cheapest.
int tile_for(const Variant& variant, const Spec& spec, const detail::TargetInfo& target,
             Weights weights = Weights::packed);

/// The share of the plain sum's time that the best tile would take on a large image. It is at most 1.
double least_share_of_cost(const Variant& variant, const Spec& spec, const detail::TargetInfo& target);

/// Returns the problem that the sweep solves for the product stage: a grouped 1x1 convolution, with a group
/// for each point of the tile.
Spec as_grouped_product(const Spec& spec);

}  // namespace saltern::convolution::winograd
