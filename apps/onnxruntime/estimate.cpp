#include "apps/onnxruntime/estimate.h"

#include "apps/adapter/rules.h"
#include "runtime/problem/targets.h"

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

// A thread's microseconds for each element.
constexpr double to_pass = 4e-4;  // Through an elementwise node, a copy or a transposition.
constexpr double to_gather_column = 3e-4;
constexpr double to_scatter_column = 1.5e-3;
constexpr double to_convert_narrow = 2e-3;  // With under a vector of channels.
constexpr double to_start_pixel = 1.5e-3;
constexpr double flops_per_lane = 9400;  // In a microsecond.

// These keep all the threads waiting.
constexpr double to_call_layer = 4.5;
constexpr double to_call_other = 2;

/// ONNX Runtime's other convolutions are matrix products on columns.
bool is_blocked(const Convolving& layer, const Dims& x, int lanes) {
    const int64_t groups = layer.params.groups, inputs = x[1] / groups, outputs = layer.params.out_channels / groups;
    const bool is_depthwise = inputs == 1 && outputs == 1;
    const bool fills_blocks = groups == 1 ? inputs < lanes || inputs % 4 == 0 : is_depthwise ? groups % 4 == 0 : inputs % lanes == 0 && outputs % lanes == 0;
    return lanes >= 8 && layer.op == &convolution_operator && x.rank() == 4 && fills_blocks;
}

Estimate estimate_convolution(const Convolving& layer, const Dims& x, const Dims& y, Resources& resources) {
    const Plan plan = resources.plan(layer, x);
    const ConvolutionParams& params = layer.params;
    const int lanes = detail::find_target(plan.implementation().target).lanes;
    const std::string method = plan.method();
    const bool blocked = is_blocked(layer, x, lanes);

    const double products = plan.signature().flops / 2;
    const double share_of_arithmetic = (method.starts_with("F(") ? 0.4 : 0) + (blocked ? 0.03 : 0.25);
    const auto groups = static_cast<double>(params.groups);
    const auto inputs = static_cast<double>(x[1]) / groups, outputs = static_cast<double>(y[1]) / groups;
    const double pixels = std::max(static_cast<double>(x.elements()) / inputs, static_cast<double>(y.elements()) / outputs);
    double saved = share_of_arithmetic * 2 * products / (flops_per_lane * lanes) -
                   to_start_pixel * (method == "sliding" ? pixels / groups : pixels) - to_call_layer * resources.threads();
    if (layer.op != &convolution_operator) {
        saved += to_scatter_column * products / inputs;
    } else if (!blocked && params.kernel.elements() * params.stride.elements() > 1) {
        saved += to_gather_column * products / outputs;
    }
    return {saved, blocked, adapter::why_it_would_lose(plan, adapter::Use::frozen), method};
}

}  // namespace

double typical_elements(const Tensor& tensor) {
    double elements = 1;
    for (const int64_t extent : typical_shape(tensor)) {
        elements *= static_cast<double>(extent);
    }
    return tensor.has_floats() ? elements : 0;
}

Estimate estimate_layer(const Node& layer, const Program& program, Resources& resources) {
    const double to_call = to_call_layer * resources.threads();
    if (layer.type == "Col2Im") {
        return {to_scatter_column * typical_elements(*layer.inputs[0]) - to_call};
    }
    const Form x{layer.type.starts_with("Conv") ? typical_input(layer) : typical_shape(*layer.inputs[0])};
    const auto [result, work] = program.steps[0].operation(std::array{x, x});
    if (const auto* planned = std::get_if<Planned>(&work)) {
        // ONNX Runtime makes a pass for each step of an LRN or a correlation.
        return {to_pass * resources.plan(*planned).signature().flops - to_call};
    }
    return estimate_convolution(std::get<Convolving>(work), x.shape, result.shape, resources);
}

Estimate estimate_other(const Node& node, int threads) {
    if (node.type == "Concat" || node.type == "Transpose") {
        return {to_pass * typical_elements(*node.outputs[0])};
    }
    // ONNX Runtime leaves its blocked layout for a reduction, and comes back to it afterwards.
    if (node.type.starts_with("Reduce")) {
        return {to_pass * typical_elements(*node.inputs[0]) - 3 * to_call_other * threads};
    }
    return {};
}

double cost_of_border(const Tensor& tensor, bool is_blocked) {
    const Dims shape = typical_shape(tensor);
    const double elements = typical_elements(tensor);
    if (shape.rank() < 3 || shape[1] == 1 || elements == static_cast<double>(shape[0]) * static_cast<double>(shape[1])) {
        return 0;
    }
    return elements * (is_blocked ? to_pass / 4 : shape[1] < 8 ? to_convert_narrow : to_pass);
}

double cost_of_stretch(int threads) {
    return to_call_other * threads;
}

}  // namespace saltern::onnx
