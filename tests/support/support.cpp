#include "tests/support/support.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>

namespace saltern::test {

std::string absence_of(Backend backend) {
    try {
        shared_context(backend);
        return {};
    } catch (const Error& error) {
        const char* required = std::getenv("SALTERN_REQUIRE");
        if ((backend == Backend::opencl && std::getenv("CI") != nullptr) ||
            (required != nullptr && required == name_of(backend))) {
            ADD_FAILURE() << error.what();
        }
        return error.what();
    }
}

const Context& shared_context(Backend backend, bool check_bounds) {
    // Never destroyed: at exit, the drivers may have gone first.
    static auto& contexts = *new std::map<std::pair<Backend, bool>, Context>;
    ContextOptions options = strict;
    options.backend = backend;
    options.check_bounds = check_bounds;
    return contexts.try_emplace({backend, check_bounds}, options).first->second;
}

Plan plan_for(const std::string& problem, const Context& context) {
    const Problem parsed = Problem::parse(problem);
    const auto& [op, implementations] = find_operator(parsed.name());
    return {context, *op, parsed, implementations()};
}

void expect_right(const Plan& plan) {
    const Signature& signature = plan.signature();
    const reference::Trial trial(signature, random_inputs(signature),
                                 signature.flops > 4e6 ? 4096 : INT64_MAX);
    EXPECT_EQ(trial.judge(evaluate(plan, trial.inputs())).fault, "")
        << signature.problem.text() << " --impl " << plan.implementation().name;
}

std::string identifier(std::string text) {
    std::ranges::replace_if(text, [](char letter) { return std::isalnum(letter) == 0; }, '_');
    return text;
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
