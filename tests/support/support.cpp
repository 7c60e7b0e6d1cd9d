#include "tests/support/support.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>

#include "runtime/problem/text.h"
#include "tests/support/family_problems.h"
#include "tests/support/strided.h"

namespace saltern::test {

bool sampling() {
    return std::getenv("SALTERN_SAMPLE") != nullptr;
}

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
    if (backend == Backend::cpu && std::getenv("SALTERN_GUARD_SCRATCH") != nullptr) {
        static auto& scratch = *new GuardedScratch(Edge::last);
        options.allocator = scratch.allocator();
    }
    return contexts.try_emplace({backend, check_bounds}, options).first->second;
}

std::vector<std::string> a_large_problem_of_each_operator() {
    // The tests that take these are of host code, which is the same on every processor.
    const int step = SALTERN_EMULATED != 0 && sampling() ? 5 : 1;
    std::vector<std::string> problems;
    for (int index = 0; const auto& [op, implementations] : all_operators()) {
        if (index++ % step != 0) {
            continue;
        }
        const FamilyProblems& family = problem_lister(op->name)();
        const Problem problem = Problem::parse(std::string(op->name) + " " + family.large.front());
        problems.push_back((family.adapt != nullptr ? family.adapt(problem) : problem).text());
    }
    return problems;
}

Plan plan_for(const std::string& problem, const Context& context) {
    const Problem parsed = Problem::parse(problem);
    const auto& [op, implementations] = find_operator(parsed.name());
    return {context, *op, parsed, implementations()};
}

const reference::Trial& trial_for(const Signature& signature, int64_t samples, const Poison& poison) {
    // Each test goes through a family's implementations in turn, so little is lost by starting afresh.
    constexpr double most_bytes = 1 << 28;
    static std::map<std::string, reference::Trial> kept;
    static double bytes = 0;
    const std::string key =
        detail::concat(signature.problem.text(), " ", samples, " ", poison.value, " ", poison.input);
    if (const auto found = kept.find(key); found != kept.end()) {
        return found->second;
    }
    bytes += signature.bytes;
    if (bytes > most_bytes) {
        kept.clear();
        bytes = signature.bytes;
    }
    std::vector<HostTensor> inputs = random_inputs(signature);
    if (poison.value != 0) {
        HostTensor& input = inputs.at(poison.input);
        Dims middle = input.shape();
        std::ranges::for_each(middle, [](int64_t& extent) { extent /= 2; });
        middle[0] = 0;
        input.set(reference::ravel(middle, input.shape()), poison.value);
    }
    return kept.try_emplace(key, signature, std::move(inputs), samples).first->second;
}

void expect_right(const Plan& plan) {
    const Signature& signature = plan.signature();
    const reference::Trial& trial = trial_for(signature, signature.flops > 4e6 ? 4096 : INT64_MAX);
    const bool guarded =
        plan.context().backend() == Backend::cpu && plan.signature().inputs[0].shape.elements() > 0;
    EXPECT_EQ(trial
                  .judge(guarded ? evaluate_strided(plan, trial.inputs(), Edge::last)
                                 : evaluate(plan, trial.inputs()))
                  .fault,
              "")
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
