#include "apps/onnxruntime/estimator.h"

#include "apps/adapter/rules.h"
#include "runtime/problem/targets.h"

namespace saltern::onnx {
namespace {

// These are for each element.
constexpr double to_pass = 4e-4;            // Through an elementwise node, a copy or a transposition.
constexpr double to_convert_narrow = 2e-3;  // With under a vector of channels.
constexpr double to_interpolate = 6e-4;
constexpr double to_gather_column = 3e-4;
constexpr double to_scatter_column = 1.5e-3;

constexpr double to_start_pixel = 1.5e-3;
constexpr double flops_per_lane = 9400;  // In a microsecond.

// These keep all the threads waiting.
constexpr double to_call_layer = 4.5;
constexpr double to_call_other = 2;

/// ONNX Runtime's other convolutions are matrix products on columns.
bool is_blocked(const Convolving& layer, const Dims& x, int lanes) {
    const int64_t groups = layer.params.groups, inputs = x[1] / groups,
                  outputs = layer.params.out_channels / groups;
    const bool is_depthwise = inputs == 1 && outputs == 1;
    const bool fills_blocks = groups == 1    ? inputs < lanes || inputs % 4 == 0
                              : is_depthwise ? groups % 4 == 0
                                             : inputs % lanes == 0 && outputs % lanes == 0;
    return lanes >= 8 && layer.op == &convolution_operator && x.rank() == 4 && fills_blocks;
}

}  // namespace

Estimate Estimator::of_convolution(const Node& node, const Convolving& layer) {
    const Dims x = typical_.form_of(*node.inputs[0]).shape;
    const Plan plan = resources_.plan(layer, x);
    const ConvolutionParams& params = layer.params;
    const int lanes = detail::find_target(plan.implementation().target).lanes;
    const std::string method = plan.method();
    const bool blocked = is_blocked(layer, x, lanes);

    const double products = plan.signature().flops / 2;
    const double share_of_arithmetic = (method.starts_with("F(") ? 0.4 : 0) + (blocked ? 0.03 : 0.25);
    const auto groups = static_cast<double>(params.groups);
    const double inputs = static_cast<double>(x[1]) / groups,
                 outputs = static_cast<double>(params.out_channels) / groups;
    const double pixels = std::max(typical_.elements_of(*node.inputs[0]) / inputs,
                                   typical_.elements_of(*node.outputs[0]) / outputs);
    double saved = share_of_arithmetic * 2 * products / (flops_per_lane * lanes) -
                   to_start_pixel * (method == "sliding" ? pixels / groups : pixels) -
                   to_call_layer * resources_.threads();
    if (layer.op != &convolution_operator) {
        saved += to_scatter_column * products / inputs;
    } else if (!blocked && params.kernel.elements() * params.stride.elements() > 1) {
        saved += to_gather_column * products / outputs;
    }
    return {saved, blocked, adapter::why_it_would_lose(plan, adapter::Use::frozen), method};
}

double Estimator::saved_by_other(const Node& node) const {
    if (node.type.starts_with("saltern.") || node.type == "DeformConv") {
        // These always gain: ONNX Runtime would run a function's many nodes, or write all of the columns.
        return std::numeric_limits<float>::max();
    }
    if (node.type == "Col2Im") {
        return to_scatter_column * typical_.elements_of(*node.inputs[0]);
    }
    if (node.type == "Concat" || node.type == "Transpose") {
        return to_pass * typical_.elements_of(*node.outputs[0]);
    }
    if (node.type == "Resize" && node.attribute<std::string>("mode", "nearest") != "nearest") {
        return to_interpolate * typical_.elements_of(*node.outputs[0]);
    }
    // ONNX Runtime leaves its blocked layout for a reduction, and comes back to it afterwards.
    return node.type.starts_with("Reduce")
               ? to_pass * typical_.elements_of(*node.inputs[0]) - 3 * cost_of_stretch()
               : 0;
}

Estimate Estimator::of_node(const Node& node, const Translation& alone) {
    if (node.type.starts_with("Conv")) {
        return of_convolution(node, std::get<Convolving>(typical_.follow(node, alone)));
    }
    if (node.type == "LRN") {
        const Work work = typical_.follow(node, alone);
        const auto* layer = std::get_if<Planned>(&work);
        return {layer != nullptr ? to_pass * resources_.plan(*layer).signature().flops : 0};
    }
    try {
        typical_.follow(node, alone);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): guesses need not agree with each other.
    }
    return {saved_by_other(node)};
}

double Estimator::cost_of_border(const Tensor& tensor, bool is_blocked) const {
    const Dims shape = typical_.form_of(tensor).shape;
    const double elements = typical_.elements_of(tensor);
    if (shape.rank() < 3 || shape[1] == 1 ||
        elements == static_cast<double>(shape[0]) * static_cast<double>(shape[1])) {
        return 0;
    }
    return elements * (is_blocked ? to_pass / 4 : shape[1] < 8 ? to_convert_narrow : to_pass);
}

double Estimator::cost_of_stretch() const {
    return to_call_other * resources_.threads();
}

}  // namespace saltern::onnx
