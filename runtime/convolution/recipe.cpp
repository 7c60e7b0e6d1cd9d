#include "runtime/convolution/recipe.h"

#include <algorithm>
#include <tuple>

#include "runtime/problem/common_keys.h"

namespace saltern::convolution {
namespace {

using namespace detail;

constexpr auto method_names = std::to_array<Named<Method>>(
    {{"direct", Method::direct}, {"product", Method::product}, {"depthwise", Method::depthwise}});

constexpr IntegerKey tile_n = {"tile_n", 1, 1, 8};
constexpr IntegerKey tile_m = {"tile_m", 1, 1, 16};
constexpr IntegerKey group_y = {"group_y", 1, 1, 16};
constexpr IntegerKey cache_kb = {"cache_kb", Recipe().cache_kb, 32, 2048};

/// A larger group fills enough of a vector with its own results.
constexpr int64_t most_results_by_lanes = 8;

/// Folding needs a pixel's channels, and then the next pixel's, to be one product's columns.
bool foldable(const Spec& spec) {
    const Axis& x = spec.axes[2];
    const int64_t other_taps = spec.taps() / x.kernel;
    return spec.role() == Role::scatter && spec.groups == 1 && (x.dilation == 1 || x.kernel == 1) &&
           static_cast<double>(other_taps) * static_cast<double>(round_up(x.kernel, x.stride)) *
                   static_cast<double>(spec.large_channels) <
               max_extent;
}

int64_t scatter_columns(const Spec& spec, Form form) {
    const auto& [z, y, x] = spec.axes;
    switch (form) {
    case Form::folded:
        return x.stride * spec.large_channels;
    case Form::overlap_add:
        return z.kernel * y.kernel * round_up(x.kernel, x.stride) * spec.large_channels;
    default:
        return spec.large_channels;
    }
}

/// For each input pixel, in the time of one vector multiply-add.
double scatter_cost(const Spec& spec, Form form, int lanes) {
    const auto& [z, y, x] = spec.axes;
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const auto pixel = [&](double terms, int64_t columns) {
        constexpr double to_store_a_vector = 10;
        constexpr double to_find_a_pixel = 16;
        const double vectors = real(ceil_div(columns, lanes));
        // A single vector waits on its loads.
        return terms * std::max(vectors, 1.3) + to_store_a_vector * vectors + to_find_a_pixel;
    };
    const double rows = real(z.stride) * real(y.stride);
    const double taps_above = real(z.kernel * y.kernel) / rows;
    const double folded_taps = taps_above * real(ceil_div(x.kernel, x.stride));
    const double folded_pixels = rows * real(ceil_div(x.large + x.pad % x.stride, x.stride)) / real(x.small);
    const double depth = real(spec.small_channels);
    const int64_t columns = scatter_columns(spec, form);
    switch (form) {
    case Form::folded:
        return folded_pixels * pixel(depth * folded_taps, columns);
    case Form::overlap_add: {
        constexpr double to_fetch_a_patch = 8;
        constexpr double halo = 1.1;
        return halo * pixel(depth, columns) +
               folded_pixels * pixel(to_fetch_a_patch * folded_taps, scatter_columns(spec, Form::folded));
    }
    default:
        return rows * real(x.large) / real(x.small) *
               pixel(depth * taps_above * real(x.kernel) / real(x.stride), columns);
    }
}

Form form_of(const Recipe& recipe, const Spec& spec, int lanes) {
    if (recipe.method != Method::product || !foldable(spec)) {
        return Form::phases;
    }
    if (recipe.form != Form::cheapest) {
        return recipe.form;
    }
    return std::ranges::min({Form::phases, Form::folded, Form::overlap_add}, {},
                            [&](Form form) { return scatter_cost(spec, form, lanes); });
}

}  // namespace

Recipe read_recipe(KeyReader& keys) {
    const auto knob = [&](const IntegerKey& key) { return static_cast<int>(keys.integer(key)); };
    return {.method = keys.choice("method", method_names, Method::direct),
            .form = keys.choice("form", form_names, Form::cheapest),
            .tile_n = knob(tile_n),
            .tile_m = knob(tile_m),
            .group_y = knob(group_y),
            .cache_kb = knob(cache_kb),
            .min_fill = knob({"min_fill", 0, 0, 100})};
}

Recipe parse_recipe(std::string_view text) {
    const Problem settings = recipe_settings(text);
    KeyReader keys(settings);
    const Recipe recipe = read_recipe(keys);
    std::ignore = keys.finish();
    return recipe;
}

std::vector<IntegerKey> knobs_of(Backend backend) {
    return {tile_n, tile_m, backend == Backend::cpu ? cache_kb : group_y};
}

std::string describe(const Recipe& recipe) {
    std::vector<std::string> limits;
    if (recipe.method == Method::depthwise) {
        limits.emplace_back("one channel in each group, or on a CPU a few");
    }
    if (recipe.min_fill > 0) {
        limits.push_back(concat("tiles ", recipe.min_fill, "% full"));
    }
    return limits.empty() ? "every problem" : join(limits);
}

Route route_of(const Recipe& recipe, const Spec& spec, const TargetInfo& target) {
    const int64_t width = int64_t{recipe.tile_n} * target.lanes;
    const Form form = form_of(recipe, spec, target.lanes);
    const bool scatter = spec.role() == Role::scatter;
    const int64_t depth = scatter ? spec.small_channels : spec.large_channels;
    const int64_t columns = scatter ? scatter_columns(spec, form) : spec.small_channels;
    if (recipe.method == Method::depthwise) {
        return {form, columns, depth, spec.groups, width};
    }
    return {form, spec.groups, depth, columns, recipe.method == Method::direct ? columns : width};
}

std::string objection(const Recipe& recipe, const Spec& spec, const TargetInfo& target) {
    const Route route = route_of(recipe, spec, target);
    if (recipe.method == Method::depthwise && !spec.depthwise()) {
        if (target.backend != Backend::cpu || spec.groups == 1 || route.groups > most_results_by_lanes) {
            return concat(
                "the kernel needs one input and one output channel in each group, or on a CPU, groups of up "
                "to ",
                most_results_by_lanes, " results");
        }
        // Each term loads a vector of its own, and both images are copied to put their groups innermost.
        const auto fill = [&](int64_t columns) { return 100 * columns / round_up(columns, target.lanes); };
        if (recipe.min_fill > 0 && fill(spec.groups) <= 2 * fill(route.groups)) {
            return "a product of each group fills enough lanes";
        }
    }
    if (recipe.method == Method::depthwise && spec.groups == 1 && recipe.min_fill > 0) {
        return "with a single channel, a product fills more lanes";
    }
    const int64_t used = 100 * round_up(route.columns, target.lanes) / (route.panels() * route.width);
    if (used < recipe.min_fill) {
        return concat("the problem fills ", used, "% of the kernel's tiles, which asks for ", recipe.min_fill,
                      "%");
    }
    return {};
}

bool same_class(const Spec& example, const Spec& wanted) {
    const auto window = [](const Axis& axis) { return std::array{axis.kernel, axis.stride, axis.dilation}; };
    return std::ranges::equal(example.axes, wanted.axes, {}, window, window) &&
           example.groups == wanted.groups && example.activation.kind == wanted.activation.kind;
}

}  // namespace saltern::convolution
