#include "runtime/convolution/spec.h"

#include <algorithm>
#include <span>

#include "runtime/convolution/winograd/front.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "runtime/problem/placement.h"

namespace saltern::convolution {
namespace {

using namespace detail;

void read_axes(KeyReader& keys, const Dims& shape, Spec& spec) {
    const Dims kernel = keys.per_axis({"kernel", std::nullopt}, spec.rank);
    const Placement placement = read_placement(keys, spec.rank, spec.transposed);
    for (int index = 0; index < spec.rank; ++index) {
        const int64_t input = shape[2 + index];
        const auto [output, pad] = placement.place(keys, index, input, kernel[index]);
        spec.axes.at(3 - spec.rank + index) = {.small = spec.transposed ? input : output,
                                               .large = spec.transposed ? output : input,
                                               .kernel = kernel[index],
                                               .stride = placement.stride[index],
                                               .dilation = placement.dilation[index],
                                               .pad = pad};
    }
    for (const Dims& tensor : {spec.small_shape(), spec.large_shape(), spec.weights_shape()}) {
        check_elements(keys, tensor);
    }
}

void read_channels(KeyReader& keys, int64_t in_channels, Spec& spec) {
    const auto [out_channels, groups, weights_layout] = read_grouping(keys, in_channels);
    spec.groups = groups;
    spec.small_channels = (spec.transposed ? in_channels : out_channels) / groups;
    spec.large_channels = (spec.transposed ? out_channels : in_channels) / groups;
    spec.weights_layout = weights_layout;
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
