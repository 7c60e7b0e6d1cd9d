// The layers that sample at positions which are data.

#include <algorithm>

#include "apps/onnxruntime/nodes/planned.h"
#include "apps/onnxruntime/nodes/window.h"
#include "saltern/deformable.h"
#include "saltern/lookup.h"

namespace saltern::onnx {
namespace {

using namespace detail;

Values deformable_convolution(Translation& node) {
    Values operands = {node.input(0), node.input(2), node.input(1)};
    const Tensor& weights = *node->input(1);
    const Dims shape = weights.shape.value_or(Dims());
    Translation::require(shape.rank() == 4 && std::ranges::min(shape) > 0,
                         "it is not known to have two spatial axes");
    const Window window(node, {shape[2], shape[3]});
    const DeformableParams params{.out_channels = shape[0],
                                  .kernel = window.kernel,
                                  .stride = window.stride,
                                  .dilation = window.dilation,
                                  .pad_begin = window.pad_begin,
                                  .pad_end = window.pad_end,
                                  .groups = node->attribute<int64_t>("group", 1),
                                  .offset_groups = node->attribute<int64_t>("offset_group", 1),
                                  .bias = node->input(3) != nullptr,
                                  .mask = node->input(4) != nullptr};
    for (const size_t optional : {3, 4}) {
        if (node->input(optional) != nullptr) {
            operands.push_back(node.input(optional));
        }
    }
    return {node.step(operands, [=, name = weights.is_constant ? weights.name : ""](Forms forms) {
        return resolve({.op = &deformable_convolution_operator,
                        .implementations = deformable_implementations,
                        .problem = to_problem(deformable_convolution_operator, params, {forms[0].shape}),
                        .keeps_layout = true,
                        .constant_weights = name});
    })};
}

Values correlation_lookup(Translation& node) {
    const Problem keys = exported_keys(node, correlation_lookup_operator, 3);
    // Keys that are refused for any image, as a later release's might be, leave the function to its body.
    signature_of(correlation_lookup_operator, Problem(keys).set("shape", "1x1x1x1"));
    return {node.step(node.inputs(), [=](Forms forms) {
        Problem problem = keys;
        correlation_lookup_operator.complete(problem,
                                             std::array{forms[0].shape, forms[1].shape, forms[2].shape}, 1);
        return resolve({&correlation_lookup_operator, lookup_implementations, problem});
    })};
}

}  // namespace

Translators sampling_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"DeformConv", Role::layer, deformable_convolution},
        {"saltern.CorrelationLookup", Role::layer, correlation_lookup},
    });
    return all;
}

}  // namespace saltern::onnx
