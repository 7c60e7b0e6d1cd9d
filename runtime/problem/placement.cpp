#include "runtime/problem/placement.h"

#include <algorithm>
#include <tuple>

#include "runtime/problem/common_keys.h"

namespace saltern::detail {
namespace {

bool any(const Dims& values) {
    return std::ranges::any_of(values, [](int64_t value) { return value != 0; });
}

/// Returns the leading part of a total padding. ONNX puts an odd pixel at the end only for same_upper.
int64_t leading(int64_t total, AutoPad auto_pad) {
    return std::max<int64_t>(auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2, 0);
}

PlacedAxis place_deconvolution(const Placement& placement, int axis, int64_t input, int64_t span) {
    const int64_t stride = placement.stride[axis];
    const int64_t natural = stride * (input - 1) + span + placement.output_padding[axis];
    if (placement.output_shape[axis] != 0 || placement.same()) {
        const int64_t output =
            placement.output_shape[axis] != 0 ? placement.output_shape[axis] : input * stride;
        return {output, leading(natural - output, placement.auto_pad)};
    }
    return {natural - placement.pad_begin[axis] - placement.pad_end[axis], placement.pad_begin[axis]};
}

PlacedAxis place_convolution(const Placement& placement, int axis, int64_t input, int64_t span) {
    const int64_t stride = placement.stride[axis];
    if (placement.same()) {
        const int64_t output = ceil_div(input, stride);
        return {output, leading((output - 1) * stride + span - input, placement.auto_pad)};
    }
    const int64_t pad = placement.pad_begin[axis];
    return {floor_div(input + pad + placement.pad_end[axis] - span, stride) + 1, pad};
}

WeightsLayout read_weights_layout(KeyReader& keys) {
    return keys.choice("weights_layout", weights_layout_names, WeightsLayout::torch);
}

}  // namespace

PlacedAxis Placement::place(const KeyReader& keys, int axis, int64_t input, int64_t kernel) const {
    const int64_t span = dilation[axis] * (kernel - 1) + 1;
    if (span > max_extent) {
        keys.reject_size("the dilated kernel spans ", span, ", past the limit of ", max_extent);
    }
    const auto [output, pad] =
        (transposed ? place_deconvolution : place_convolution)(*this, axis, input, span);
    if (output < 1) {
        keys.reject_size("the output's extent on spatial axis ", axis, " would be ", output,
                         ", and must be at least 1");
    }
    if (std::max(output, pad) > max_extent) {
        keys.reject_size("spatial axis ", axis, " would have an output of ", output, " and a padding of ",
                         pad, ", past the limit of ", max_extent);
    }
    return {output, pad};
}

Placement read_placement(KeyReader& keys, int rank, bool transposed) {
    Placement placement;
    placement.transposed = transposed;
    placement.stride = keys.per_axis({"stride", 1}, rank);
    placement.dilation = keys.per_axis({"dilation", 1}, rank);
    std::tie(placement.pad_begin, placement.pad_end) = read_padding(keys, rank);
    placement.auto_pad = keys.choice("auto_pad", auto_pad_names, AutoPad::none);
    if (placement.auto_pad != AutoPad::none && (any(placement.pad_begin) || any(placement.pad_end))) {
        keys.reject("auto_pad", "chooses the padding, so padding, pad_begin and pad_end must be 0");
    }
    if (!transposed) {
        return placement;
    }
    placement.output_padding = keys.per_axis({"output_padding", 0, 0}, rank);
    placement.output_shape = keys.per_axis({"output_shape", 0, keys.has("output_shape") ? 1 : 0}, rank);
    for (int axis = 0; axis < rank; ++axis) {
        if (placement.output_padding[axis] >= std::max(placement.stride[axis], placement.dilation[axis])) {
            keys.reject("output_padding", "must be below the larger of stride=", placement.stride[axis],
                        " and dilation=", placement.dilation[axis]);
        }
    }
    return placement;
}

Grouping read_grouping(KeyReader& keys, int64_t in_channels) {
    const int64_t out_channels = keys.integer({"out_channels", std::nullopt});
    const int64_t groups = keys.integer({"groups", 1});
    if (in_channels % groups != 0 || out_channels % groups != 0) {
        keys.reject("groups", "must divide both the ", in_channels,
                    " channels of shape and out_channels=", out_channels);
    }
    const WeightsLayout layout = read_weights_layout(keys);
    if (layout == WeightsLayout::onednn_ungrouped && groups != 1) {
        keys.reject("weights_layout", "has no group axis, so it cannot take groups=", groups);
    }
    return {out_channels, groups, layout};
}

int64_t complete_from_weights(Problem& problem, Dims weights, int rank, bool transposed) {
    const Problem given = problem;
    KeyReader keys(given);
    const WeightsLayout layout = read_weights_layout(keys);
    int64_t groups = keys.integer({"groups", 1});
    if (layout == WeightsLayout::onednn && weights.rank() == rank + 3) {
        groups = weights[0];
        set_if_absent(problem, "groups", groups);
        weights.erase(0);
    } else if (weights.rank() != rank + 2) {
        refuse(problem.name(), ": the weights have shape ", weights, ", but the first input has ", rank,
               " spatial axes");
    } else if (layout == WeightsLayout::onednn) {
        problem.set("weights_layout", "onednn_ungrouped");
    }
    const int64_t first = layout == WeightsLayout::torch ? weights[0] : groups * weights[0];
    const int64_t second = groups * weights[1];
    const bool in_first = transposed && layout == WeightsLayout::torch;
    set_if_absent(problem, "out_channels", in_first ? second : first);
    weights.erase(0);
    weights.erase(0);
    set_if_absent(problem, "kernel", weights);
    return in_first ? first : second;
}

}  // namespace saltern::detail
