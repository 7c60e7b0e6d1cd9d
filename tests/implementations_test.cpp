// Every implementation of every operator, forced, against the float64 reference.

#include "tests/support/strided.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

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
    const Context& context = shared_context(backend(), backend() == Backend::opencl);
    for (const Plan& plan : random_plans(12, random, context)) {
        const Signature& signature = plan.signature();
        SCOPED_TRACE(signature.problem.text());
        const reference::Trial trial(signature, random_inputs(signature));
        for (const Strided::Edge edge : {Strided::Edge::first, Strided::Edge::last}) {
            const bool dense = random() % 3 == 0;
            const auto scatter = [&](const HostTensor& tensor) {
                return Strided(context, tensor,
                               dense ? dense_strides(tensor.shape()) : random_strides(tensor.shape(), random),
                               edge);
            };
            std::vector<Strided> inputs;
            std::vector<ConstView> views;
            for (const HostTensor& input : trial.inputs()) {
                views.push_back(inputs.emplace_back(scatter(input)).view());
            }
            std::vector<Strided> outputs;
            std::vector<View> output_views;
            for (const HostTensor& output : reference::blank_outputs(signature)) {
                output_views.push_back(outputs.emplace_back(scatter(output)).view());
            }
            plan.run(views, output_views);
            std::vector<HostTensor> results;
            std::ranges::transform(outputs, std::back_inserter(results), &Strided::gather);
            EXPECT_EQ(trial.judge(results).fault, "");
        }
    }
}

TEST_P(Sweeping, RepeatsBitForBitWithinItsScratchBound) {
    for (const std::string& keys : or_sizes_of_class(problems().large)) {
        SCOPED_TRACE(keys);
        const std::optional<Plan> first = try_plan(adapted(keys));
        if (!first) {
            continue;
        }
        const reference::Trial trial(first->signature(), random_inputs(first->signature()), 1000);
        const std::vector<HostTensor> outputs = evaluate(*first, trial.inputs());
        EXPECT_EQ(trial.judge(outputs).fault, "");
        EXPECT_TRUE(evaluate(*first, trial.inputs()) == outputs);

        const Context context({.backend = backend(), .threads = 1});
        if (const std::optional<Plan> second = try_plan(adapted(keys), context)) {
            const std::vector<HostTensor> alone = evaluate(*second, trial.inputs());
            EXPECT_TRUE(problems().whatever_the_threads ? alone == outputs
                                                        : trial.judge(alone).fault.empty());
            EXPECT_LE(context.scratch_high_water(), second->scratch_bytes());
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Sweeping, testing::ValuesIn(subjects_of("")), subject_name);

class Forward : public Sweeping {};

TEST_P(Forward, AppliesEveryActivation) {
    for (const char* more :
         {" activation=relu", " activation=relux relux_max_limit=0.2", " activation=leaky_relu slope=0.1",
          " activation=prelu", " activation=prelu dtype=f16 layout=nhwc", " activation=tanh",
          " activation=sigmoid"}) {
        for (const Plan& plan : plans(problems().typical, more)) {
            expect_right(plan);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Forward, testing::ValuesIn(activating_subjects_of("")), subject_name);

}  // namespace
}  // namespace saltern::test
