#include "runtime/convolution/grid/matrices.h"

#include <bit>
#include <numeric>
#include <ranges>

namespace saltern::convolution::grid {
namespace {

using namespace detail;

MatrixAxis gathered(const Axis& axis) {
    return {.placement = {.left_extent = axis.large,
                          .left_first = -axis.pad,
                          .left_by_row = axis.stride,
                          .left_by_term = axis.dilation,
                          .target_extent = axis.small,
                          .phases = divisor_of(1)},
            .rows = axis.small,
            .terms = axis.kernel};
}

/// The same as a gather, with the rows and the terms exchanged.
MatrixAxis correlated(const Axis& axis) {
    MatrixAxis taps = gathered(axis);
    std::swap(taps.rows, taps.terms);
    std::swap(taps.placement.left_by_row, taps.placement.left_by_term);
    taps.placement.target_extent = axis.kernel;
    return taps;
}

/// A phase has the taps whose numbers leave one remainder by the stride.
MatrixAxis in_phases(const Axis& axis) {
    const int64_t dilation = axis.kernel > 1 ? axis.dilation : 1;
    const int64_t cells_cut = -floor_div(-axis.pad, axis.stride);
    const int64_t terms = ceil_div(axis.kernel, axis.stride);
    return {.placement = {.left_extent = axis.small,
                          .left_first = cells_cut,
                          .left_by_row = 1,
                          .left_by_term = -dilation,
                          .right_by_term = axis.stride,
                          .target_extent = axis.large,
                          .target_by_row = axis.stride,
                          .phases = divisor_of(axis.stride),
                          .phase_step = dilation,
                          .lead = cells_cut * axis.stride - axis.pad,
                          .long_phases = axis.kernel - (terms - 1) * axis.stride,
                          .fewer_terms = divisor_of(terms - 1).reciprocal},
            .rows = ceil_div(axis.large, axis.stride),
            .terms = terms};
}

/// A row is a cell of one stride, which may overhang either end of the target.
MatrixAxis folded(const Axis& axis) {
    const int64_t first = floor_div(axis.pad, axis.stride);
    return {.placement = {.left_extent = axis.small,
                          .left_first = first,
                          .left_by_row = 1,
                          .left_by_term = -1,
                          .right_by_term = axis.stride,
                          .target_extent = axis.large,
                          .target_first = first * axis.stride - axis.pad,
                          .target_by_row = axis.stride,
                          .phases = divisor_of(1)},
            .rows = floor_div(axis.large - 1 + axis.pad, axis.stride) - first + 1,
            .columns = axis.stride,
            .terms = axis.kernel / axis.stride};
}

/// Counts the pixels along the axis that either tensor has, or that a tap reaches.
double reach_of(const Axis& axis) {
    return real(axis.large) + std::abs(real(axis.pad)) + real(axis.small + 1) * real(axis.stride) +
           real(axis.kernel + axis.stride) * real(axis.kernel > 1 ? axis.dilation : 1);
}

std::string winograd_objection(const Variant& variant, const Spec& spec) {
    const int tile = variant.winograd_tile;
    if (variant.method != Method::blocked || spec.stage != WinogradStage::whole ||
        std::ranges::count(tile_sizes, tile) == 0) {
        return "the kernel takes only Winograd's whole convolution, by the blocked method with a tile of 2, "
               "4 or 6";
    }
    // With few channels the transforms cost more than they save. With very many, the rounding errors grow too
    // large.
    constexpr int64_t least_channels = 8;
    constexpr int64_t most_channels = 4096;
    const bool pays = spec.in_channels() >= least_channels && spec.in_channels() <= most_channels;
    if (spec.tile != tile && (spec.tile != any_tile || !pays)) {
        return concat("the kernel needs tile=", tile, ", or no tile and ", least_channels, " to ",
                      most_channels, " channels");
    }
    const double channels = real(std::max(spec.in_channels(), spec.out_channels()));
    const double tiles =
        std::max(real(spec.grid(tile).elements()), real(std::min(spec.in_channels(), spec.out_channels())));
    return real(points_of(tile)) * channels * tiles >= nowhere
               ? "the transforms would have 2^30 elements or more"
               : "";
}

}  // namespace

Matrices::Matrices(const Spec& spec, int folded_axes) : groups(spec.groups) {
    const Role role = spec.role();
    for (int index = 0; index < 3; ++index) {
        const auto as_matrix = role == Role::weights  ? correlated
                               : role == Role::gather ? gathered
                               : index < folded_axes  ? folded
                                                      : in_phases;
        axes.at(index) = as_matrix(spec.axes.at(2 - index));
    }
    row_channels = role == Role::weights ? spec.large_channels : spec.batch;
    column_channels = spec.target_channels();
    term_channels = role == Role::weights ? spec.batch : spec.source_channels();
}

Matrices Matrices::of_channel_sums(const Spec& spec) {
    Matrices sums;
    for (int index = 0; index < 3; ++index) {
        const Axis& axis = spec.axes.at(2 - index);
        const int64_t pixels = spec.transposed ? axis.large : axis.small;
        sums.axes.at(index) = correlated({.small = pixels, .large = pixels});
    }
    sums.groups = spec.out_channels();
    sums.term_channels = spec.batch;
    return sums;
}

Matrices Matrices::of_points(const Spec& spec, int tile) {
    Matrices points;
    points.axes.fill(gathered({}));
    points.groups = points_of(tile);
    points.row_channels = spec.out_channels();
    points.column_channels = spec.grid(tile).elements();
    points.term_channels = spec.in_channels();
    return points;
}

int64_t Matrices::phases() const {
    return axes[0].placement.phases.value * axes[1].placement.phases.value * axes[2].placement.phases.value;
}

double Matrices::mean_terms() const {
    double terms = real(term_channels);
    for (const MatrixAxis& axis : axes) {
        terms *= real(axis.terms - 1) + real(axis.placement.long_phases) / real(axis.placement.phases.value);
    }
    return terms;
}

int foldable_axes(const Spec& spec) {
    const auto cannot_fold = [](const Axis& axis) {
        return axis.kernel % axis.stride != 0 || (axis.dilation != 1 && axis.kernel != 1);
    };
    const auto x_first = std::views::reverse(spec.axes);
    return spec.role() == Role::scatter
               ? static_cast<int>(std::ranges::find_if(x_first, cannot_fold) - x_first.begin())
               : 0;
}

std::string objection_to(const Variant& variant, const Spec& spec) {
    const auto fits = [](int extent) {
        return extent <= 8 && std::has_single_bit(static_cast<unsigned>(extent));
    };
    if (!fits(variant.pixels) || !fits(variant.vectors) ||
        (variant.method == Method::direct && variant.vectors > 1)) {
        return "tile_m and tile_n must be 1, 2, 4 or 8, and the direct method has one column";
    }
    if (spec.tile != no_tile || variant.winograd_tile > no_tile) {
        if (std::string reason = spec.tile == no_tile ? "on a GPU, only Winograd's own operators take a tile"
                                                      : winograd_objection(variant, spec);
            !reason.empty()) {
            return reason;
        }
    }
    if (spec.input_activation.kind != Activation::Kind::none) {
        return "the kernel has no input activation";
    }
    // Cells that overhang the target count too.
    double cells = real(spec.batch * spec.groups * spec.large_channels);
    for (const Axis& axis : spec.axes) {
        if (spec.role() == Role::scatter && axis.kernel > 1 && std::gcd(axis.stride, axis.dilation) > 1) {
            return "the kernel needs a stride and a dilation with no common factor";
        }
        // Each phase gets blocks of its own, even one that the image is too short to have.
        constexpr int64_t usual_strides = 16;
        if (spec.role() == Role::scatter && axis.stride > std::max(axis.large, usual_strides)) {
            return "the kernel needs a stride that is no longer than the image";
        }
        if (reach_of(axis) >= nowhere / 2.0) {
            return "the problem reaches past pixel 2^29";
        }
        cells *= real(axis.large + (spec.role() == Role::scatter && axis.stride > 1 ? 2 * axis.stride : 0));
    }
    const std::array tensors = {spec.small_shape(), spec.large_shape(), spec.weights_shape()};
    const auto is_large = [](const Dims& shape) { return shape.elements() >= nowhere; };
    return cells >= nowhere || std::ranges::any_of(tensors, is_large)
               ? "the kernel takes tensors of fewer than 2^30 elements"
               : "";
}

}  // namespace saltern::convolution::grid
