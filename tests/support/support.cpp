#include "tests/support/support.h"

namespace saltern::test {

Plan plan_for(const std::string& problem, const Context& context) {
    const Problem parsed = Problem::parse(problem);
    const auto& [op, implementations] = find_operator(parsed.name());
    return {context, *op, parsed, implementations()};
}

void expect_right(const Plan& plan) {
    const Signature& signature = plan.signature();
    const reference::Trial trial(signature, random_inputs(signature));
    EXPECT_EQ(trial.judge(evaluate(plan, trial.inputs())).fault, "")
        << signature.problem.text() << " --impl " << plan.implementation().name;
}

HostTensor tensor_of(const Dims& shape, const std::vector<double>& values, DataType type) {
    HostTensor tensor(type, shape);
    for (int64_t i = 0; i < tensor.size(); ++i) {
        tensor.set(i, values.at(i));
    }
    return tensor;
}

std::vector<double> values_of(const HostTensor& tensor) {
    std::vector<double> values(tensor.size());
    for (int64_t i = 0; i < tensor.size(); ++i) {
        values[i] = tensor.get(i);
    }
    return values;
}

}  // namespace saltern::test
