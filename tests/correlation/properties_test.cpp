// What holds of every implementation of correlation, beside agreeing with the reference.

#include <cmath>

#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

class Correlating : public Sweeping {};

// A CPU computes these on their side.
TEST_P(Correlating, IsRightOnTallAndNarrowImages) {
    const bool forward = GetParam().op == &correlation_operator;
    const std::string tall = " shape=2x3x140x4 count=3 first=-2,-1 output=";
    for (const Plan& plan :
         plans(problems().typical, tall + (forward ? "67,2 activation=prelu" : "66,2 layout=nhwc"))) {
        expect_right(plan);
    }
}

INSTANTIATE_TEST_SUITE_P(, Correlating, testing::ValuesIn(hand_written_subjects_of("correlation")),
                         subject_name);

class CorrelatingForward : public Sweeping {};

TEST_P(CorrelatingForward, GivesEachGroupItsOwnSlopes) {
    for (const Plan& plan : plans(problems().typical, " activation=prelu dtype=f16 layout=nhwc groups=5")) {
        expect_right(plan);
    }
}

INSTANTIATE_TEST_SUITE_P(, CorrelatingForward, testing::ValuesIn(activating_subjects_of("correlation")),
                         subject_name);

class CorrelatingBackward : public Sweeping {};

// A product is linear in each image: <grad, out> = <grad_a, a> = <grad_b, b>. An absolute difference is
// homogeneous in both together: <grad, out> = <grad_a, a> + <grad_b, b>.
TEST_P(CorrelatingBackward, IsTheAdjointOfTheForward) {
    const bool of_a = GetParam().op == &correlation_backward_data1_operator;
    for (const Plan& plan : plans(problems().typical)) {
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

INSTANTIATE_TEST_SUITE_P(, CorrelatingBackward, testing::ValuesIn(subjects_of("correlation_backward")),
                         subject_name);

}  // namespace
}  // namespace saltern::test
