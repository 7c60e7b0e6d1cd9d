#include "runtime/convolution/spec.h"

#include <algorithm>
#include <span>

#include "runtime/convolution/keys.h"
#include "runtime/convolution/winograd/front.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"

namespace saltern::convolution {
namespace {

using namespace detail;

/// Returns the leading part of a total padding. ONNX puts an odd pixel at the end only for same_upper.
int64_t leading(int64_t total, AutoPad auto_pad) {
    return std::max<int64_t>(auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2, 0);
}

/// Fills in the axis's two extents and its padding. Its other fields must be set already.
void place_deconvolution(Axis& axis, int64_t input, const Placement& placement, int index) {
    const int64_t natural = axis.stride * (input - 1) + axis.span() + placement.output_padding[index];
    axis.small = input;
    if (placement.output_shape[index] != 0 || placement.same()) {
        axis.large = placement.output_shape[index] != 0 ? placement.output_shape[index] : input * axis.stride;
        axis.pad = leading(natural - axis.large, placement.auto_pad);
    } else {
        axis.pad = placement.pad_begin[index];
        axis.large = natural - axis.pad - placement.pad_end[index];
    }
}

void place_convolution(Axis& axis, int64_t input, const Placement& placement, int index) {
    axis.large = input;
    if (placement.same()) {
        axis.small = ceil_div(input, axis.stride);
        axis.pad = leading((axis.small - 1) * axis.stride + axis.span() - input, placement.auto_pad);
    } else {
        axis.pad = placement.pad_begin[index];
        axis.small = floor_div(input + axis.pad + placement.pad_end[index] - axis.span(), axis.stride) + 1;
    }
}

void read_axes(KeyReader& keys, const Dims& shape, Spec& spec) {
    const Dims kernel = keys.per_axis({"kernel", std::nullopt}, spec.rank);
    const Placement placement = read_placement(keys, spec.rank, spec.transposed);
    for (int index = 0; index < spec.rank; ++index) {
        Axis& axis = spec.axes.at(3 - spec.rank + index);
        axis = {.kernel = kernel[index],
                .stride = placement.stride[index],
                .dilation = placement.dilation[index]};
        if (axis.span() > max_extent) {
            keys.reject_size("the dilated kernel spans ", axis.span(), ", past the limit of ", max_extent);
        }
        (spec.transposed ? place_deconvolution : place_convolution)(axis, shape[2 + index], placement, index);
        const int64_t output = spec.transposed ? axis.large : axis.small;
        if (output < 1) {
            keys.reject_size("the output's extent on spatial axis ", index, " would be ", output,
                             ", and must be at least 1");
        }
        if (std::max(output, axis.pad) > max_extent) {
            keys.reject_size("spatial axis ", index, " would have an output of ", output,
                             " and a padding of ", axis.pad, ", past the limit of ", max_extent);
        }
    }
    for (const Dims& tensor : {spec.small_shape(), spec.large_shape(), spec.weights_shape()}) {
        check_elements(keys, tensor);
    }
}

void read_channels(KeyReader& keys, int64_t in_channels, Spec& spec) {
    const int64_t out_channels = keys.integer({"out_channels", std::nullopt});
    spec.groups = keys.integer({"groups", 1});
    if (in_channels % spec.groups != 0 || out_channels % spec.groups != 0) {
        keys.reject("groups", "must divide both the ", in_channels,
                    " channels of shape and out_channels=", out_channels);
    }
    spec.small_channels = (spec.transposed ? in_channels : out_channels) / spec.groups;
    spec.large_channels = (spec.transposed ? out_channels : in_channels) / spec.groups;
    spec.weights_layout = read_weights_layout(keys);
    if (spec.weights_layout == WeightsLayout::onednn_ungrouped && spec.groups != 1) {
        keys.reject("weights_layout", "has no group axis, so it cannot take groups=", spec.groups);
    }
}

Dims image_shape(const Spec& spec, int64_t channels, int64_t Axis::* extent) {
    Dims shape = {spec.batch, spec.groups * channels};
    for (const Axis& axis : std::span(spec.axes).last(spec.rank)) {
        shape.push_back(axis.*extent);
    }
    return physical_shape(shape, spec.layout);
}

}  // namespace

Role Spec::role() const {
    if (pass == Pass::backward_weights) {
        return Role::weights;
    }
    return is_mirrored || transposed == (pass == Pass::forward) ? Role::scatter : Role::gather;
}

Spec Spec::on_large_images() const {
    constexpr int64_t pixels = 240;
    Spec enlarged = *this;
    enlarged.batch = 16;
    for (Axis& axis : std::span(enlarged.axes).last(rank)) {
        axis.small = pixels;
        axis.large = pixels * axis.stride;
    }
    return enlarged;
}

Spec Spec::mirrored() const {
    Spec scatter = *this;
    scatter.is_mirrored = true;
    std::swap(scatter.small_channels, scatter.large_channels);
    for (Axis& axis : scatter.axes) {
        std::swap(axis.small, axis.large);
        axis.pad = axis.span() - 1 - axis.pad;
    }
    return scatter;
}

Dims Spec::small_shape() const {
    return image_shape(*this, small_channels, &Axis::small);
}

Dims Spec::large_shape() const {
    return image_shape(*this, large_channels, &Axis::large);
}

Dims Spec::weights_shape() const {
    Dims shape = {groups * small_channels, large_channels};
    if (weights_layout != WeightsLayout::torch) {
        shape = transposed ? Dims{large_channels, small_channels} : Dims{small_channels, large_channels};
    }
    if (weights_layout == WeightsLayout::onednn) {
        shape.insert(0, groups);
    }
    for (const Axis& axis : std::span(axes).last(rank)) {
        shape.push_back(axis.kernel);
    }
    return shape;
}

Dims Spec::grid(int size) const {
    return {batch, ceil_div(axes[1].small, size), ceil_div(axes[2].small, size)};
}

Spec Spec::read(const Problem& problem) {
    if (std::ranges::count(winograd::stage_names, problem.name(), &Named<WinogradStage>::name) > 0) {
        return winograd::read_front(problem);
    }
    const auto [transposed, pass] = by_operator(operator_names, problem.name());
    KeyReader keys(problem);
    Spec spec{.problem = problem, .transposed = transposed, .pass = pass};
    const Dims shape = keys.shape(3, 5);
    spec.rank = shape.rank() - 2;
    spec.batch = shape[0];
    spec.layout = keys.choice("layout", layout_names, Layout::nchw);
    spec.type = read_storage_type(keys);
    read_channels(keys, shape[1], spec);
    read_axes(keys, shape, spec);
    spec.bias = keys.boolean("bias", false);
    spec.scale = keys.real("scale", 1);
    spec.sum = keys.real("sum", 0);
    spec.allows_winograd = keys.boolean("winograd", true);
    spec.sum_after_activation = keys.boolean("sum_after_activation", false);
    if (spec.pass == Pass::forward) {
        spec.activation = read_activation(keys);
        spec.input_activation = read_activation(keys, of_the_input);
        if (spec.input_activation.kind == Activation::Kind::prelu) {
            keys.reject(of_the_input.kind, "cannot be prelu, whose slopes only the result has");
        }
    } else {
        spec.sum = 0;  // What was added does not depend on x or the weights.
    }
    spec.bias &= spec.pass != Pass::backward_data;
    spec.problem = keys.finish();
    return spec;
}

}  // namespace saltern::convolution
