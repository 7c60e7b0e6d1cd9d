// Every implementation of every operator, forced, against the float64 reference.

#include <cmath>

#include "runtime/problem/text.h"
#include "tests/support/strided.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

/// The first output that breaks the rules for inputs that hold the poison.
std::string fault_beside(const Poison& poison, const Signature& signature, const reference::Trial& trial,
                         const std::vector<HostTensor>& outputs) {
    const TensorSpec& poisoned = signature.inputs[poison.input];
    const int64_t batch = poisoned.shape[0];
    const bool by_image = outputs[0].shape()[0] == batch && poisoned.shape.rank() > 1 &&
                          poisoned.name != "weights" && !signature.problem.name().ends_with("weights");
    for (const auto& [output, index, expected] : trial.samples()) {
        const double value = outputs[output].get(index);
        const bool right =
            std::isfinite(expected.value) &&
            std::abs(value - expected.value) <= reference::allowed_error(signature.type, expected);
        const bool may_spread = !by_image || index < outputs[output].size() / batch;
        const bool kept = std::isnan(poison.value) ? std::isnan(value) : !std::isfinite(value);
        if (std::isfinite(expected.value) ? !right && !(may_spread && kept) : !kept) {
            return detail::concat("element ", index, " is ", value, ", not ", expected.value);
        }
    }
    return {};
}

void expect_poison_carried(const Plan& plan, double value) {
    const Signature& signature = plan.signature();
    for (Poison poison = {value}; poison.input < signature.inputs.size(); ++poison.input) {
        const reference::Trial& trial = trial_for(signature, 4096, poison);
        EXPECT_EQ(fault_beside(poison, signature, trial, evaluate(plan, trial.inputs())), "")
            << signature.problem.text() << " with " << value << " in " << signature.inputs[poison.input].name;
    }
}

// Few enough threads for a simulator.
TEST_P(Sweeping, IsRightOnASmallProblem) {
    expect_right(plans(problems().small).at(0));
}

TEST_P(Sweeping, IsRightAtEveryTileEdge) {
    for (const Plan& plan : plans(problems().edges)) {
        expect_right(plan);
    }
}

TEST_P(Sweeping, IsRightOnRandomProblems) {
    std::mt19937 random(1);
    for (const Plan& plan : random_plans(40, random, shared_context(backend()))) {
        expect_right(plan);
    }
}

TEST_P(Sweeping, IsRightOnEveryTypeAndLayout) {
    for (const char* more : {"", " dtype=f16", " dtype=bf16", " layout=nhwc", " layout=nhwc dtype=bf16"}) {
        for (const Plan& plan : plans(problems().typical, more)) {
            expect_right(plan);
        }
    }
}

TEST_P(Sweeping, TakesAnyStridesAndStaysInsideItsTensors) {
    std::mt19937 random(2);
    // Checking bounds compiles each kernel a second time. Oclgrind checks them too.
    const Context& context = shared_context(backend(), backend() == Backend::opencl && !sampling());
    for (const Plan& plan : random_plans(12, random, context)) {
        const Signature& signature = plan.signature();
        SCOPED_TRACE(signature.problem.text());
        const reference::Trial& trial = trial_for(signature);
        for (const Edge edge : {Edge::first, Edge::last}) {
            const bool dense = random() % 3 == 0;
            const auto strides_of = [&](const Dims& shape) {
                return dense ? dense_strides(shape) : random_strides(shape, random);
            };
            EXPECT_EQ(trial.judge(evaluate_strided(plan, trial.inputs(), edge, strides_of)).fault, "");
        }
    }
}

TEST_P(Sweeping, RepeatsBitForBitWithinItsScratchBound) {
    for (const Plan& first : plans(problems().large)) {
        const Problem& problem = first.signature().problem;
        SCOPED_TRACE(problem.text());
        const reference::Trial& trial = trial_for(first.signature(), 1000);
        const std::vector<HostTensor> outputs = evaluate(first, trial.inputs());
        EXPECT_EQ(trial.judge(outputs).fault, "");
        EXPECT_TRUE(evaluate(first, trial.inputs()) == outputs);

        const Context context({.backend = backend(), .threads = 1});
        if (const std::optional<Plan> second = try_plan(problem, context)) {
            const std::vector<HostTensor> alone = evaluate(*second, trial.inputs());
            EXPECT_TRUE(problems().whatever_the_threads ? alone == outputs
                                                        : trial.judge(alone).fault.empty());
            EXPECT_LE(context.scratch_high_water(), second->scratch_bytes());
        }
    }
}

// Halide takes a stage's storage from the heap, however small, unless it can prove a constant size.
TEST_P(Sweeping, AsksForNoScratchInAnInnerLoop) {
    if (backend() != Backend::cpu) {
        GTEST_SKIP() << "only the CPU takes an allocator";
    }
    double requests = 0;
    const auto allocate = [](void* user, size_t bytes, size_t alignment) {
        ++*static_cast<double*>(user);
        return std::aligned_alloc(alignment, bytes);
    };
    const auto release = [](void*, void* memory) { std::free(memory); };
    const Context context({.threads = 1, .allocator = {allocate, release, &requests}});
    for (const Plan& plan : plans(problems().large, context)) {
        requests = 0;
        evaluate(plan, trial_for(plan.signature(), 1000).inputs());
        EXPECT_LE(requests, 64 + plan.signature().bytes / 512) << plan.signature().problem.text();
    }
}

// docs/library.md states these rules.
TEST_P(Sweeping, CarriesNanAndInfinityToWhatDependsOnThemAndNoOtherImage) {
    for (const Plan& plan : plans(problems().typical)) {
        expect_poison_carried(plan, NAN);
        expect_poison_carried(plan, INFINITY);
    }
}

INSTANTIATE_TEST_SUITE_P(, Sweeping, testing::ValuesIn(subjects_of("")), subject_name);

class Forward : public Sweeping {};

TEST_P(Forward, AppliesEveryActivationAndKeepsANanThroughIt) {
    for (const char* more :
         {" activation=relu", " activation=relux relux_max_limit=0.2", " activation=leaky_relu slope=0.1",
          " activation=prelu", " activation=prelu dtype=f16 layout=nhwc", " activation=tanh",
          " activation=sigmoid", " activation=silu", " activation=gelu", " activation=hard_swish"}) {
        const std::vector<Plan> taken = plans(problems().typical, more);
        std::ranges::for_each(taken, expect_right);
        expect_poison_carried(taken.at(0), NAN);
    }
}

INSTANTIATE_TEST_SUITE_P(, Forward, testing::ValuesIn(activating_subjects_of("")), subject_name);

}  // namespace
}  // namespace saltern::test
