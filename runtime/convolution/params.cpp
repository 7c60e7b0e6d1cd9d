// The typed interface is translated to problems, so that one reader validates both ways of calling.

#include <algorithm>

#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "runtime/problem/placement.h"
#include "saltern/convolution.h"

namespace saltern {

Problem to_problem(const Operator& op, const ConvolutionParams& params, const TensorDesc& x) {
    using namespace detail;
    Problem problem = problem_for(op.name, x);
    write_placement(problem, params);
    set_lists(problem, {{"output_padding", params.output_padding}, {"output_shape", params.output_shape}});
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
