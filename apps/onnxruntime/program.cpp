#include "apps/onnxruntime/program.h"

namespace saltern::onnx {
namespace {

size_t count_operands(const Work& work, size_t inputs) {
    if (const auto* planned = std::get_if<Planned>(&work)) {
        return planned->operands;
    }
    return std::holds_alternative<glue::Resampling>(work) || std::holds_alternative<Viewing>(work) ? 1
                                                                                                   : inputs;
}

}  // namespace

std::vector<Form> Program::constant_forms() const {
    std::vector<Form> forms(values);
    for (const Constant& constant : constants) {
        forms[constant.value] = constant.form;
    }
    return forms;
}

std::vector<Action> Program::resolve(std::vector<Form>& forms) const {
    std::vector<Action> actions;
    std::vector<Form> given;
    for (const Step& step : steps) {
        given.resize(step.inputs.size());
        std::ranges::transform(step.inputs, given.begin(), [&](Value input) { return forms[input]; });
        for_step(step, [&] {
            auto [result, work] = step.operation(given);
            forms[step.result] = std::move(result);
            if (!std::holds_alternative<std::monostate>(work)) {
                Values operands = step.inputs;
                operands.resize(count_operands(work, operands.size()));
                actions.push_back({&step, std::move(work), std::move(operands), step.result});
            }
        });
    }
    return actions;
}

}  // namespace saltern::onnx
