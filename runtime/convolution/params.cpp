// The typed interface is translated to problems, so that one reader validates both ways of calling.

#include <algorithm>

#include "runtime/convolution/keys.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "saltern/convolution.h"

namespace saltern {

Problem to_problem(const Operator& op, const ConvolutionParams& params, const TensorDesc& x) {
    using namespace detail;
    Problem problem = problem_for(op.name, x);
    problem.set("out_channels", concat(params.out_channels)).set("groups", concat(params.groups));
    set_lists(problem, {{"kernel", params.kernel},
                        {"stride", params.stride},
                        {"dilation", params.dilation},
                        {"padding", params.padding},
                        {"pad_begin", params.pad_begin},
                        {"pad_end", params.pad_end},
                        {"output_padding", params.output_padding},
                        {"output_shape", params.output_shape}});
    problem.set("auto_pad", name_in(convolution::auto_pad_names, params.auto_pad));
    problem.set("weights_layout", name_in(convolution::weights_layout_names, params.weights_layout));
    problem.set("bias", params.bias ? "true" : "false");
    problem.set("scale", exact_text(params.scale)).set("sum", exact_text(params.sum));
    problem.set("sum_after_activation", params.sum_after_activation ? "true" : "false");
    problem.set("winograd", params.winograd ? "true" : "false");
    write_activation(problem, params.activation);
    write_activation(problem, params.input_activation, of_the_input);
    return problem;
}

Event detail::run_convolution(const Plan& plan, const ConstView& image, const ConstView* weights,
                              const PackedWeights* packed, const FusedInputs& fused, const View& result) {
    std::array<ConstView, 5> inputs = {image};
    size_t count = 1;
    if (weights != nullptr) {
        inputs[count++] = *weights;
    }
    const Signature& signature = plan.signature();
    for (const auto& [name, view] :
         {std::pair("bias", &fused.bias), {"addend", &fused.addend}, {"slopes", &fused.slopes}}) {
        const bool wanted = std::ranges::count(signature.inputs, name, &TensorSpec::name) > 0;
        if (wanted != view->has_value()) {
            refuse(signature.problem.name(), ": tensor ", name,
                   wanted ? " is missing from" : " is not taken by", " '", signature.problem.text(), "'");
        }
        if (view->has_value()) {
            inputs.at(count++) = **view;
        }
    }
    const std::span<const ConstView> given(inputs.data(), count);
    return packed != nullptr ? plan.run(given, *packed, {&result, 1}) : plan.run(given, {&result, 1});
}

}  // namespace saltern
