#include "runtime/convolution/form_choice.h"

#include "runtime/convolution/sliding.h"
#include "runtime/convolution/winograd/tile_choice.h"

namespace saltern::convolution {
namespace {

using namespace detail;

/// Folding needs a pixel's channels, and then the next pixel's, to be one product's columns.
bool foldable(const Spec& spec) {
    const Axis& x = spec.axes[2];
    const int64_t other_taps = spec.taps() / x.kernel;
    return spec.role() == Role::scatter && spec.groups == 1 && (x.dilation == 1 || x.kernel == 1) &&
           static_cast<double>(other_taps) * static_cast<double>(round_up(x.kernel, x.stride)) *
                   static_cast<double>(spec.large_channels) <
               max_extent;
}

/// Estimates the time for each input pixel, in vector multiply-adds.
double scatter_cost(const Spec& spec, Form form, int lanes) {
    const auto& [z, y, x] = spec.axes;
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

bool can_be_mirrored(const Spec& spec) {
    return spec.role() == Role::gather && spec.taps() > 1 &&
           std::ranges::all_of(spec.axes,
                               [](const Axis& axis) { return axis.stride == 1 && axis.pad < axis.span(); });
}

}  // namespace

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

int64_t interleaved_rows(const Spec& spec) {
    const Axis& x = spec.axes[2];
    constexpr int64_t shortest = 6;
    const bool has_window = std::ranges::any_of(sliding_windows, [&](const SlidingWindow& window) {
        return window.group == spec.small_channels && window.taps == x.kernel && window.stride == 1 &&
               !window.square;
    });
    return spec.role() == Role::gather && x.stride == 1 && has_window && x.small >= shortest * x.dilation
               ? x.dilation
               : 1;
}

std::optional<size_t> sliding_window_for(const Spec& spec, const TargetInfo& target) {
    constexpr int64_t longest_step = 1 << 10;  // This keeps a tile's last pixel within 32 bits.
    const auto is_far = [](const Axis& axis) { return std::max(axis.stride, axis.dilation) > longest_step; };
    if (target.backend != Backend::cpu || spec.role() == Role::weights ||
        spec.small_channels != spec.large_channels || spec.small_channels > target.lanes ||
        std::ranges::any_of(spec.axes, is_far)) {
        return std::nullopt;
    }
    const auto* found = std::ranges::find_if(sliding_windows, [&](const SlidingWindow& window) {
        const auto fits = [&](const Axis& axis, int64_t dilation) {
            return axis.dilation == dilation &&
                   (spec.role() == Role::gather
                        ? window.taps == axis.kernel && window.stride == axis.stride
                        : window.taps * axis.stride == axis.kernel && window.stride == 1);
        };
        return window.group == spec.small_channels &&
               (window.taps == 0 || fits(spec.axes[2], interleaved_rows(spec))) &&
               (!window.square || fits(spec.axes[1], 1));
    });
    return found != sliding_windows.end() ? std::optional<size_t>(found - sliding_windows.begin())
                                          : std::nullopt;
}

Form form_for(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (variant.method == Method::depthwise) {
        return variant.form != Form::phases && sliding_window_for(spec, target) ? Form::sliding
                                                                                : Form::phases;
    }
    const bool mirrors = can_be_mirrored(spec);
    const Spec scatter = mirrors ? spec.on_large_images().mirrored() : spec;
    if (!foldable(scatter) || std::max(spec.tile, variant.winograd_tile) > no_tile) {
        return Form::phases;
    }
    std::vector forms = {Form::phases, Form::overlap_add};
    // Otherwise some phases would get taps of zero, through which a NaN would reach outputs that it must not.
    if (const Axis& x = spec.axes[2]; !mirrors && x.kernel % x.stride == 0) {
        forms.push_back(Form::folded);
    }
    if (std::ranges::count(forms, variant.form) > 0) {
        return variant.form;
    }
    // Winograd's method builds on the phases.
    return std::ranges::min(forms, {}, [&](Form form) {
        return scatter_cost(scatter, form, target.lanes) *
               (form == Form::phases ? winograd::least_share_of_cost(variant, spec, target) : 1);
    });
}

}  // namespace saltern::convolution
