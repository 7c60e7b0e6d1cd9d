#include "runtime/convolution/variant.h"

#include <algorithm>

namespace saltern::convolution {
namespace {

using namespace detail;

/// A group with more results than this fills enough of a vector without the depthwise method.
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

/// Estimates the time for each input pixel, in vector multiply-adds.
double scatter_cost(const Spec& spec, Form form, int lanes) {
    const auto& [z, y, x] = spec.axes;
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const auto cost_of_pixel = [&](double terms, int64_t columns) {
        constexpr double to_store_a_vector = 10;
        constexpr double to_find_a_pixel = 16;
        const double vectors = real(ceil_div(columns, lanes));
        // A tile that is one vector wide is limited by its loads, and not by its multiply-adds.
        return terms * std::max(vectors, 1.3) + to_store_a_vector * vectors + to_find_a_pixel;
    };
    const double zy_phases = real(z.stride) * real(y.stride);
    const double zy_taps_per_phase = real(z.kernel * y.kernel) / zy_phases;
    const double folded_taps = zy_taps_per_phase * real(ceil_div(x.kernel, x.stride));
    const double folded_pixels =
        zy_phases * real(ceil_div(x.large + x.pad % x.stride, x.stride)) / real(x.small);
    const double depth = real(spec.small_channels);
    const int64_t columns = scatter_columns(spec, form);
    switch (form) {
    case Form::folded:
        return folded_pixels * cost_of_pixel(depth * folded_taps, columns);
    case Form::overlap_add: {
        constexpr double to_fetch_a_patch = 8;
        constexpr double halo = 1.1;
        return halo * cost_of_pixel(depth, columns) +
               folded_pixels *
                   cost_of_pixel(to_fetch_a_patch * folded_taps, scatter_columns(spec, Form::folded));
    }
    default:
        return zy_phases * real(x.large) / real(x.small) *
               cost_of_pixel(depth * zy_taps_per_phase * real(x.kernel) / real(x.stride), columns);
    }
}

Form form_of(const Variant& variant, const Spec& spec, int lanes) {
    if (variant.method != Method::product || !foldable(spec)) {
        return Form::phases;
    }
    if (variant.form != Form::cheapest) {
        return variant.form;
    }
    return std::ranges::min({Form::phases, Form::folded, Form::overlap_add}, {},
                            [&](Form form) { return scatter_cost(spec, form, lanes); });
}

/// The percentage of the lanes that these columns fill.
int64_t lanes_filled(int64_t columns, const TargetInfo& target) {
    return 100 * columns / round_up(columns, target.lanes);
}

std::string depthwise_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const int64_t results = gemm_shape(variant, spec, target).groups;
    if (spec.depthwise()) {
        return spec.groups == 1 && variant.min_fill > 0 ? "with a single channel, a product fills more lanes"
                                                        : "";
    }
    if (target.backend != Backend::cpu || spec.groups == 1 || results > most_results_by_lanes) {
        return concat("the kernel needs one input and one output channel in each group, ",
                      "or on a CPU, groups of up to ", most_results_by_lanes, " results");
    }
    // The depthwise method must fill over twice the lanes to pay: each term loads a vector of its own, and
    // both images are copied to put their groups innermost.
    const bool gains = lanes_filled(spec.groups, target) > 2 * lanes_filled(results, target);
    return gains || variant.min_fill == 0 ? "" : "a product of each group fills enough lanes";
}

std::string fill_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const GemmShape gemm = gemm_shape(variant, spec, target);
    const int64_t used = 100 * round_up(gemm.columns, target.lanes) / (gemm.panels() * gemm.width);
    return used < variant.min_fill ? concat("the problem fills ", used,
                                            "% of the kernel's tiles, which asks for ", variant.min_fill, "%")
                                   : "";
}

std::string winograd_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const int tile = winograd::tile_for(variant, spec, target);
    const bool multiplies = spec.stage == WinogradStage::product || spec.stage == WinogradStage::whole;
    const bool has_transform =
        variant.winograd_tile == tile || (variant.winograd_tile == any_tile && multiplies);
    if (spec.stage != WinogradStage::product && !has_transform) {
        return concat("the kernel has no transform for tile=", tile);
    }
    return multiplies ? fill_objection(variant, winograd::between_transforms(spec, tile), target) : "";
}

}  // namespace

GemmShape gemm_shape(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const int64_t width = int64_t{variant.vectors} * target.lanes;
    const Form form = form_of(variant, spec, target.lanes);
    const bool scatter = spec.role() == Role::scatter;
    const int64_t depth = scatter ? spec.small_channels : spec.large_channels;
    const int64_t columns = scatter ? scatter_columns(spec, form) : spec.small_channels;
    if (variant.method == Method::depthwise) {
        return {.form = form, .groups = columns, .depth = depth, .columns = spec.groups, .width = width};
    }
    return {.form = form, .groups = spec.groups, .depth = depth, .columns = columns, .width = width};
}

std::string Variant::describe() const {
    std::vector<std::string> limits;
    if (method == Method::depthwise) {
        limits.emplace_back("one channel in each group, or on a CPU a few");
    }
    if (method == Method::winograd && winograd_tile != any_tile) {
        limits.push_back(winograd_tile == no_tile ? "no tile given" : concat("tile=", winograd_tile));
    }
    if (min_fill > 0) {
        limits.push_back(concat("tiles ", min_fill, "% full"));
    }
    return limits.empty() ? "every problem" : join(limits);
}

std::string Variant::objection(const Spec& spec, const TargetInfo& target) const {
    const bool asks_for_winograd = spec.tile != no_tile;
    if (asks_for_winograd != (method == Method::winograd)) {
        return asks_for_winograd ? "the operator needs method=winograd"
                                 : "method=winograd rounds differently, so only Winograd's operators take it";
    }
    if (method == Method::winograd) {
        return winograd_objection(*this, spec, target);
    }
    const std::string reason = method == Method::depthwise ? depthwise_objection(*this, spec, target) : "";
    return reason.empty() ? fill_objection(*this, spec, target) : reason;
}

}  // namespace saltern::convolution
