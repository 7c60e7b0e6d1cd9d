// A problem's tensors, and what it costs.

#include "runtime/convolution/logical_axes.h"
#include "runtime/convolution/winograd/front.h"

namespace saltern::convolution {

using namespace detail;

namespace {

/// Counts the elements of the padded image that the definitions read.
double padded_elements(const Spec& spec) {
    auto elements = static_cast<double>(spec.batch * spec.groups) *
                    static_cast<double>(std::max(spec.small_channels, spec.large_channels));
    for (const Axis& axis : spec.axes) {
        elements *= static_cast<double>(std::max(axis.large + axis.pad, (axis.small - 1) * axis.stride + 1) +
                                        axis.span() - 1);
    }
    return elements;
}

}  // namespace

Formula Spec::formula() const {
    Formula formula{{},
                    stage == WinogradStage::whole ? no_tile : tile,
                    bias,
                    sum != 0,
                    sum != 0 && sum_after_activation,
                    activation.kind,
                    input_activation.kind};
    std::ranges::transform(axes, formula.axes.rbegin(), [](Axis axis) {
        axis.small = axis.large = 0;
        return axis;
    });
    return formula;
}

Description<Spec> Spec::description() const {
    const Dims x = transposed ? small_shape() : large_shape();
    const Dims y = transposed ? large_shape() : small_shape();
    const auto image = [](std::string_view name, const Dims& shape, TensorSpec::Use use = {}) {
        return Operand<Spec>{{name, shape, use}, as_grouped_image};
    };
    const auto per_channel = [&](std::string_view name) {
        return Operand<Spec>{{name, {out_channels()}}, as_grouped_channels};
    };
    const Operand<Spec> weights = {{"weights", weights_shape(), TensorSpec::Use::packable},
                                   as_weights_by_taps};

    const auto count = [](const Dims& shape) { return static_cast<double>(shape.elements()); };
    Description<Spec> description{
        .inputs = {image("x", x), weights},
        .outputs = {image("y", y)},
        .flops = 2 * count(small_shape()) * static_cast<double>(large_channels * taps()),
        .bytes = (count(x) + count(weights_shape()) + count(y) * (sum != 0 ? 2 : 1)) *
                 static_cast<double>(size_of(type)),
        .reals = {{"scale", scale},
                  {"sum", sum},
                  {"slope", activation.slope},
                  {"limit", activation.relux_max_limit},
                  {"input_slope", input_activation.slope},
                  {"input_limit", input_activation.relux_max_limit}},
        .largest_stage = std::max(padded_elements(*this), count(weights_shape()))};
    if (pass == Pass::backward_data) {
        description.inputs = {image("grad", y), weights};
        description.outputs = {image("grad_x", x)};
    } else if (pass == Pass::backward_weights) {
        description.inputs = {image("grad", y), image("x", x)};
        description.outputs = {{{"grad_weights", weights_shape()}, as_weights_by_taps}};
    }

    if (bias && pass == Pass::forward) {
        description.inputs.push_back(per_channel("bias"));
    } else if (bias) {
        description.outputs.push_back(per_channel("grad_bias"));
    }
    if (sum != 0) {
        description.inputs.push_back(image("addend", y, TensorSpec::Use::in_place));
    }
    if (activation.kind == Activation::Kind::prelu) {
        description.inputs.push_back(per_channel("slopes"));
    }
    return tile == no_tile ? description : winograd::front_description(*this, description);
}

}  // namespace saltern::convolution
