#pragma once

// How a convolution kernel is made, and from that, which problems it takes and in which form.

#include <string>
#include <string_view>
#include <vector>

#include "runtime/convolution/spec.h"
#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"

namespace saltern::convolution {

/// The algorithms in generators/convolution.
enum class Method {
    direct,     ///< The sum with no tiles, for autoschedulers.
    product,    ///< A matrix product: each source value meets a row of weights.
    depthwise,  ///< Each column is a group, with source channels of its own.
};

/// How a scatter avoids multiplying the zeros between its strides.
enum class Form {
    cheapest,
    phases,       ///< Outputs a stride apart share their taps, so each such phase is a small convolution.
    folded,       ///< A row's phases lie side by side in memory, and become more columns.
    overlap_add,  ///< Each input pixel times all the weights, then the sum of the patches that overlap.
};

inline constexpr auto form_names = std::to_array<detail::Named<Form>>({{"cheapest", Form::cheapest},
                                                                       {"phases", Form::phases},
                                                                       {"folded", Form::folded},
                                                                       {"overlap_add", Form::overlap_add}});

/// Written as `product tile_n=4 tile_m=6`.
struct Recipe {
    Method method = Method::direct;
    Form form = Form::cheapest;

    // The register tile.
    int tile_n = 1;  ///< Vectors of columns.
    int tile_m = 1;  ///< Pixels.

    int group_y = 1;     ///< A GPU's work-group is a warp of columns by this many tiles.
    int cache_kb = 768;  ///< On a CPU, what a task may keep in the level-2 cache.

    /// Declines a problem that would fill less of its tiles than this percentage.
    int min_fill = 0;
};

Recipe read_recipe(detail::KeyReader& keys);
Recipe parse_recipe(std::string_view text);

/// The knobs that matter on that back end, with their ranges.
std::vector<detail::IntegerKey> knobs_of(Backend backend);

/// Says in a line which problems the recipe takes.
std::string describe(const Recipe& recipe);

/// How a recipe takes a problem.
struct Route {
    Form form;        ///< Never `cheapest`. A pass that is no scatter has one phase.
    int64_t groups;   ///< Separate products.
    int64_t depth;    ///< The source channels that each sums over.
    int64_t columns;  ///< The results that each gives for a pixel.
    int64_t width;    ///< The columns of a panel, which is as wide as a tile.

    [[nodiscard]] int64_t panels() const { return detail::ceil_div(columns, width); }
};

Route route_of(const Recipe& recipe, const Spec& spec, const detail::TargetInfo& target);

/// Why the recipe declines the problem, or nothing.
std::string objection(const Recipe& recipe, const Spec& spec, const detail::TargetInfo& target);

/// Whether an autoscheduled kernel for the one takes the other: the same window, strides and activation, in
/// any pass.
bool same_class(const Spec& example, const Spec& wanted);

}  // namespace saltern::convolution
