#include <cmath>

#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {
namespace {

using glue::Formula;
using glue::Pairing;
using Kind = Activation::Kind;

Dims broadcast_shape(Forms forms) {
    Dims shape;
    for (const Form& form : forms) {
        while (shape.rank() < form.shape.rank()) {
            shape.insert(0, 1);
        }
        int64_t* extent = shape.end() - form.shape.rank();
        for (const int64_t own : form.shape) {
            if (own != 1 && *extent != 1 && own != *extent) {
                detail::refuse("shapes ", shape, " and ", form.shape, " do not broadcast");
            }
            *extent = own == 1 ? *extent : own;
            ++extent;
        }
    }
    return shape;
}

Value combined(Translation& node, const Formula& formula, Values operands) {
    return node.step(std::move(operands),
                     [=](Forms forms) { return Resolved{{broadcast_shape(forms)}, formula}; });
}

Value number(Translation& node, float value) {
    return node.constant({}, {value});
}

template <Pairing pairing>
Values paired(Translation& node) {
    Translation::require(node->version() >= 7, "it broadcasts by an older rule");
    Value result = node.input(0);
    for (size_t index = 1; index < node->inputs.size(); ++index) {
        result = combined(node, {pairing}, {result, node.input(index)});
    }
    return {result};
}

Values activated(Translation& node, const Activation& activation) {
    return {combined(node, {.activation = activation}, {node.input(0)})};
}

template <Kind kind>
Values plain_activation(Translation& node) {
    Translation::require(
        node->attribute<std::string>("approximate", "none") == "none" && node->attribute("alpha", 1.0F) == 1,
        "it is another form of the activation");
    return activated(node, {kind});
}

Values leaky_relu(Translation& node) {
    const float slope = node->attribute("alpha", 0.01F);
    Translation::require(std::isfinite(slope), "its slope is not finite");
    return activated(node, {.kind = Kind::leaky_relu, .slope = slope});
}

Values hard_sigmoid(Translation& node) {
    return {combined(node, {Pairing::multiply, true, {.kind = Kind::relux, .relux_max_limit = 1}},
                     {node.input(0), number(node, node->attribute("alpha", 0.2F)),
                      number(node, node->attribute("beta", 0.5F))})};
}

Values clip(Translation& node) {
    const auto bound = [&](size_t index, const std::string& key, float fallback) {
        const std::vector<float> given = node.constant_floats(index);
        Translation::require(given.size() <= 1, "its bounds are no scalars");
        return given.empty() ? node->attribute(key, fallback) : given[0];
    };
    const float least = bound(1, "min", std::numeric_limits<float>::lowest());
    const float most = bound(2, "max", std::numeric_limits<float>::max());
    if (least == 0 && most > 0 && std::isfinite(most)) {
        return activated(node, {.kind = Kind::relux, .relux_max_limit = most});
    }
    const Value raised = combined(node, {Pairing::maximum}, {node.input(0), number(node, least)});
    return {combined(node, {Pairing::minimum}, {raised, number(node, most)})};
}

Values negated(Translation& node) {
    return {combined(node, {Pairing::multiply}, {node.input(0), number(node, -1)})};
}

Values batch_norm(Translation& node) {
    const Dims shape = node->input(0)->shape.value_or(Dims());
    Translation::require(node->version() >= 7 && node->attribute<int64_t>("training_mode", 0) == 0 &&
                             node->attribute<int64_t>("spatial", 1) == 1 && shape.rank() >= 2,
                         "it is no inference on a tensor of known rank");
    std::vector<float> scale = node.constant_floats(1);
    std::vector<float> shift = node.constant_floats(2);
    const std::vector<float> mean = node.constant_floats(3);
    const std::vector<float> variance = node.constant_floats(4);
    Translation::require(
        shift.size() == scale.size() && mean.size() == scale.size() && variance.size() == scale.size(),
        "its vectors differ in length");
    const float epsilon = node->attribute("epsilon", 1e-5F);
    for (size_t channel = 0; channel < scale.size(); ++channel) {
        scale[channel] /= std::sqrt(variance[channel] + epsilon);
        shift[channel] -= mean[channel] * scale[channel];
    }
    Dims channels = {std::ssize(scale)};
    while (channels.rank() < shape.rank() - 1) {
        channels.push_back(1);
    }
    return {combined(node, {Pairing::multiply, true},
                     {node.input(0), node.constant(channels, scale), node.constant(channels, shift)})};
}

}  // namespace

Translators elementwise_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"Add", Role::other, paired<Pairing::add>},
        {"BatchNormalization", Role::other, batch_norm},
        {"Clip", Role::activation, clip},
        {"Div", Role::other, paired<Pairing::divide>},
        {"Gelu", Role::activation, plain_activation<Kind::gelu>},
        {"HardSigmoid", Role::other, hard_sigmoid},
        {"HardSwish", Role::activation, plain_activation<Kind::hard_swish>},
        {"LeakyRelu", Role::activation, leaky_relu},
        {"Max", Role::other, paired<Pairing::maximum>},
        {"Min", Role::other, paired<Pairing::minimum>},
        {"Mul", Role::other, paired<Pairing::multiply>},
        {"Neg", Role::other, negated},
        {"PRelu", Role::other, paired<Pairing::leak>},
        {"Relu", Role::activation, plain_activation<Kind::relu>},
        {"Sigmoid", Role::activation, plain_activation<Kind::sigmoid>},
        {"Sub", Role::other, paired<Pairing::subtract>},
        {"Sum", Role::other, paired<Pairing::add>},
        {"Swish", Role::activation, plain_activation<Kind::silu>},
        {"Tanh", Role::activation, plain_activation<Kind::tanh>},
    });
    return all;
}

}  // namespace saltern::onnx
