// Every implementation of every pass, forced, against the float64 reference.

#include <cmath>
#include <limits>
#include <numeric>

#include "tests/correlation/problems.h"
#include "tests/support/forced.h"
#include "tests/support/strided.h"

namespace saltern::test {
namespace {

class Correlating : public Forced {
protected:
    static bool autoscheduled() { return !GetParam().row.like.empty(); }

    /// An autoscheduled kernel takes one class, and of that only sizes that its tiles fit. So it is tested on
    /// the smallest of those, and on sizes around that.
    [[nodiscard]] std::vector<std::string> or_sizes_of_class(const std::vector<std::string>& problems) const {
        const auto takes = [&](const std::string& keys) { return try_plan(keys).has_value(); };
        return autoscheduled() ? sizes_of_class(GetParam().row.like, takes, problems.size()) : problems;
    }

    /// Plans for those of the problems that the implementation takes.
    [[nodiscard]] std::vector<Plan> plans(const std::vector<std::string>& problems,
                                          const std::string& more = "") const {
        std::vector<Plan> accepted;
        for (const std::string& keys : or_sizes_of_class(problems)) {
            if (const std::optional<Plan> plan = try_plan(keys + more)) {
                accepted.push_back(*plan);
            }
        }
        return accepted;
    }

    [[nodiscard]] std::vector<Plan> random_plans(size_t count, std::mt19937& random,
                                                 const Context& context) const {
        std::vector<Plan> accepted;
        const std::vector<std::string> of_class = or_sizes_of_class(std::vector<std::string>(100));
        for (int tries = 0; accepted.size() < count && tries < 10000; ++tries) {
            const std::string keys =
                autoscheduled() ? of_class[random() % of_class.size()] : random_problem(random);
            if (const std::optional<Plan> plan = try_plan(keys, context)) {
                accepted.push_back(*plan);
            }
        }
        EXPECT_EQ(accepted.size(), count);
        return accepted;
    }
};

// Few enough threads for a simulator.
TEST_P(Correlating, IsRightOnASmallProblem) {
    expect_right(plans(small_problems()).at(0));
}

TEST_P(Correlating, IsRightAtEveryTileEdge) {
    for (const Plan& plan : plans(edge_problems())) {
        expect_right(plan);
    }
}

TEST_P(Correlating, IsRightOnRandomProblems) {
    std::mt19937 random(1);
    for (const Plan& plan : random_plans(40, random, shared_context(backend()))) {
        expect_right(plan);
    }
}

TEST_P(Correlating, IsRightOnEveryTypeAndLayout) {
    for (const char* more : {" dtype=f16", " dtype=bf16", " layout=nhwc", " layout=nhwc dtype=bf16"}) {
        for (const Plan& plan : plans(typical_problems(), more)) {
            expect_right(plan);
        }
    }
}

TEST_P(Correlating, TakesAnyStridesAndStaysInsideItsTensors) {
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
            const Strided output = scatter(reference::blank_outputs(signature)[0]);
            plan.run(views, {&output.view(), 1});
            EXPECT_EQ(trial.judge(std::array{output.gather()}).fault, "");
        }
    }
}

/// Large enough to be cut into blocks and pieces, whose sizes depend on the thread count.
std::vector<std::string> large_problems() {
    return {"shape=1x70x23x150 max_displacement=4 pad_size=4",
            "shape=1x9x30x90 max_displacement=6 stride1=2 stride2=2 pad_size=6",
            "shape=1x2x6x40 convention=sampler patch_size=47,45 dtype=bf16",
            "shape=1x4x70x200 convention=stereo disparities=9 kernel_size=5 groups=2",
            "shape=1x3x70x200 convention=stereo disparities=9 kernel_size=3 is_multiply=false"};
}

TEST_P(Correlating, RepeatsBitForBitOnAnyThreadsWithinItsScratchBound) {
    for (const std::string& keys : or_sizes_of_class(large_problems())) {
        SCOPED_TRACE(keys);
        const std::optional<Plan> first = try_plan(keys);
        if (!first) {
            continue;
        }
        const reference::Trial trial(first->signature(), random_inputs(first->signature()), 1000);
        const std::vector<HostTensor> outputs = evaluate(*first, trial.inputs());
        EXPECT_EQ(trial.judge(outputs).fault, "");

        const Context context({.backend = backend(), .threads = 1});
        if (const std::optional<Plan> second = try_plan(keys, context)) {
            EXPECT_TRUE(evaluate(*second, trial.inputs()) == outputs);
            EXPECT_LE(context.scratch_high_water(), second->scratch_bytes());
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Correlating, testing::ValuesIn(subjects_of("correlation")), subject_name);

/// An autoscheduled forward class has no activation.
std::vector<Subject> subjects_where(bool forward) {
    std::vector<Subject> subjects = subjects_of("correlation");
    std::erase_if(subjects, [&](const Subject& subject) {
        return forward ? subject.op != &correlation_operator || !subject.row.like.empty()
                       : subject.op == &correlation_operator;
    });
    return subjects;
}

class CorrelatingForward : public Correlating {};

TEST_P(CorrelatingForward, AppliesEveryActivation) {
    for (const char* more :
         {" activation=relu", " activation=relux relux_max_limit=0.2", " activation=leaky_relu slope=0.1",
          " activation=prelu", " activation=prelu dtype=f16 layout=nhwc groups=5", " activation=tanh",
          " activation=sigmoid"}) {
        for (const Plan& plan : plans(typical_problems(), more)) {
            expect_right(plan);
        }
    }
}

TEST_P(CorrelatingForward, KeepsANanThroughAnActivation) {
    for (const Plan& plan : plans(typical_problems(), " activation=relu")) {
        std::vector<HostTensor> inputs = random_inputs(plan.signature());
        inputs[0].set(0, std::numeric_limits<double>::quiet_NaN());
        const HostTensor costs = evaluate(plan, inputs)[0];
        const Dims strides = dense_strides(costs.shape());
        EXPECT_TRUE(std::isnan(costs.get(strides[2] + 2 * strides[3])));  // The first pixel, not displaced.
        EXPECT_FALSE(std::isnan(costs.get(costs.size() - 1)));
    }
}

INSTANTIATE_TEST_SUITE_P(, CorrelatingForward, testing::ValuesIn(subjects_where(true)), subject_name);

double dot(const HostTensor& left, const HostTensor& right) {
    const std::vector<double> values = values_of(left);
    return std::inner_product(values.begin(), values.end(), values_of(right).begin(), 0.0);
}

class CorrelatingBackward : public Correlating {};

// A product is linear in each image: <grad, out> = <grad_a, a> = <grad_b, b>. An absolute difference is
// homogeneous in both together: <grad, out> = <grad_a, a> + <grad_b, b>.
TEST_P(CorrelatingBackward, IsTheAdjointOfTheForward) {
    const bool of_a = GetParam().op == &correlation_backward_data1_operator;
    for (const Plan& plan : plans(typical_problems())) {
        const std::string text = plan.signature().problem.text();
        const std::string keys = text.substr(text.find(' '));
        const std::vector<HostTensor> inputs = random_inputs(plan.signature());
        const HostTensor costs = evaluate(plan_for("correlation" + keys), std::span(inputs).subspan(1))[0];

        double pulled_back = dot(evaluate(plan, inputs)[0], inputs[of_a ? 1 : 2]);
        if (plan.signature().problem.find("is_multiply") != nullptr) {
            const Plan other =
                plan_for((of_a ? "correlation_backward_data2" : "correlation_backward_data1") + keys);
            pulled_back += dot(evaluate(other, inputs)[0], inputs[of_a ? 2 : 1]);
        }
        EXPECT_NEAR(pulled_back, dot(inputs[0], costs), 1e-5 * std::sqrt(dot(costs, costs))) << text;
    }
}

INSTANTIATE_TEST_SUITE_P(, CorrelatingBackward, testing::ValuesIn(subjects_where(false)), subject_name);

}  // namespace
}  // namespace saltern::test
