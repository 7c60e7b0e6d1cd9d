#include "apps/onnxruntime/estimate.h"

#include "apps/adapter/rules.h"

namespace saltern::onnx {
namespace {

/// By the number of spatial axes.
constexpr std::array<int64_t, 3> typical_extents = {256, 56, 16};
constexpr int64_t typical_channels = 64;

Dims typical_shape(const Tensor& tensor) {
    Dims shape = tensor.shape.value_or(Dims{-1, -1, -1, -1});
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (shape[axis] < 0) {
            shape[axis] = axis == 0 ? 1 : axis == 1 ? typical_channels : typical_extents.at(std::min(shape.rank(), 5) - 3);
        }
    }
    return shape;
}

/// A convolution's weights and windows say more of its input than ONNX Runtime may have inferred.
Dims typical_input(const Node& layer) {
    const Dims weights = layer.inputs[1]->shape.value_or(Dims());
    const bool transposed = layer.type == "ConvTranspose";
    const std::vector<int64_t> strides = layer.list("strides"), dilations = layer.list("dilations");
    const Dims known = layer.inputs[0]->shape.value_or(Dims());
    Dims shape = {1, transposed ? weights[0] : weights[1] * layer.attribute<int64_t>("group", 1)};
    for (int axis = 2; axis < weights.rank(); ++axis) {
        const int64_t stride = transposed || strides.empty() ? 1 : strides[axis - 2];
        shape.push_back((typical_extents.at(weights.rank() - 3) - 1) * stride + 1 + (weights[axis] - 1) * (dilations.empty() ? 1 : dilations[axis - 2]));
    }
    for (int axis = 0; axis < known.rank() && known.rank() == shape.rank(); ++axis) {
        shape[axis] = known[axis] >= 0 ? known[axis] : shape[axis];
    }
    return shape;
}

}  // namespace

double typical_elements(const Tensor& tensor) {
    double elements = 1;
    for (const int64_t extent : typical_shape(tensor)) {
        elements *= static_cast<double>(extent);
    }
    return tensor.has_floats() ? elements : 0;
}

LayerEstimate estimate_layer(const Node& layer, const Program& program, Resources& resources) {
    if (layer.type == "Col2Im") {
        return {1e-3 * typical_elements(*layer.inputs[0])};
    }
    const bool convolves = layer.type.starts_with("Conv");
    const Form x{convolves ? typical_input(layer) : typical_shape(*layer.inputs[0])};
    const auto [result, work] = program.steps[0].operation(std::array{x, x});
    if (const auto* planned = std::get_if<Planned>(&work)) {
        return {1e-3 * resources.plan(*planned->op, planned->problem, planned->implementations).signature().flops};
    }
    const Plan plan = resources.plan(std::get<Convolving>(work), x.shape);
    return {1e-5 * plan.signature().flops, adapter::why_it_would_lose(plan, adapter::Use::frozen)};
}

double saved_by_other(const Node& /*node*/) {
    return 0;
}

double cost_of_border(const Tensor& /*tensor*/) {
    return 0;
}

}  // namespace saltern::onnx
