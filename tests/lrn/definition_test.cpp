// LRN as users call it, and what holds of every implementation beside agreeing with the reference.

#include <cmath>

#include "runtime/problem/text.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

TEST(Lrn, AnEvenWindowLiesAsEachLibraryPlacesIt) {
    const HostTensor x = tensor_of({1, 3, 1}, {1, 2, 3});
    const auto omega = [&](EvenWindow placement) {
        HostTensor y = x, workspace = x;
        Lrn(Context(strict), {.size = 2, .alpha = 2, .even_window = placement, .workspace = true},
            x.view().desc())
            .run(x.view(), y.view(), workspace.view());
        return values_of(workspace);
    };
    EXPECT_THAT(omega(EvenWindow::onnx), testing::ElementsAre(6, 14, 10));
    EXPECT_THAT(omega(EvenWindow::torch), testing::ElementsAre(2, 6, 14));
    EXPECT_THAT(omega(EvenWindow::onednn), testing::ElementsAre(2, 5, 10));
}

TEST(Lrn, TheGradientIsTheSameWithTheWorkspace) {
    const TensorDesc desc = {{2, 9, 3, 4}};
    const LrnBackward without(Context(strict), {.size = 5, .alpha = 1}, desc);
    const std::vector<HostTensor> inputs = random_inputs(without.signature());
    HostTensor y = inputs[0], omega = y, one = y, other = y;
    const LrnParams training = {.size = 5, .alpha = 1, .workspace = true};
    Lrn(without.context(), training, desc).run(inputs[1].view(), y.view(), omega.view());
    without.run(inputs[0].view(), inputs[1].view(), one.view());
    LrnBackward(without.context(), training, desc)
        .run(inputs[0].view(), inputs[1].view(), omega.view(), other.view());
    EXPECT_TRUE(one == other);
}

TEST(Lrn, RefusesByName) {
    for (const char* keys :
         {"size=0", "k=0", "k=-1", "alpha=-1", "beta=inf", "region=both", "layout=nchw4c"}) {
        const std::string problem =
            std::string("lrn shape=1x4x4x4 ") + keys + (keys[0] == 's' ? "" : " size=3");
        EXPECT_THAT([&] { plan_for(problem); }, Fails(ErrorKind::invalid, keys));
    }
    EXPECT_THAT([] { plan_for("correlation shape=1x8x4x4 layout=nChw8c"); },
                Fails(ErrorKind::invalid, "layout=nchw8c"));
}

class Normalising : public Sweeping {};

// A running sum would lose the small values after a large one.
TEST_P(Normalising, IsRightBesideHugeValuesAndNeverReadsSurplusLanes) {
    for (const Plan& plan : plans(problems().typical)) {
        const Signature& signature = plan.signature();
        std::vector<HostTensor> inputs = random_inputs(signature);
        for (int64_t index = 3; index < inputs.back().size(); index += 41) {
            inputs.back().set(index, index % 2 == 0 ? 1e4 : -3e7);
        }
        const Dims& shape = inputs[0].shape();
        const Dims logical = reference::Keys(signature.problem).shape();
        for (int64_t index = 0; shape.rank() > logical.rank() && index < inputs[0].size(); ++index) {
            const Dims at = reference::unravel(index, shape);
            if (at[1] * shape[logical.rank()] + at[logical.rank()] >= logical[1]) {
                std::ranges::for_each(inputs, [&](HostTensor& input) { input.set(index, NAN); });
            }
        }
        EXPECT_EQ(reference::Trial(signature, inputs).judge(evaluate(plan, inputs)).fault, "")
            << signature.problem.text();
    }
}

/// Each image has its own magnitude, from 1 up to `largest`.
std::vector<HostTensor> inputs_up_to(double largest, const Signature& signature) {
    std::vector<HostTensor> inputs = random_inputs(signature);
    HostTensor& x = inputs.back();
    const int64_t images = x.shape()[0];
    for (int64_t index = 0; index < x.size(); ++index) {
        const int64_t image = index / (x.size() / images);
        x.set(index,
              x.get(index) * std::pow(largest, static_cast<double>(image + 1) / static_cast<double>(images)));
    }
    return inputs;
}

TEST_P(Normalising, KeepsItsErrorBoundWhileThePowerIsInRange) {
    const bool backward = GetParam().op == &lrn_backward_operator;
    for (const double beta : {0.75, 0.1, 1.0, 1.96, 10.0, -0.9}) {
        // An autoscheduled kernel has the usual beta compiled in.
        if (beta == 0.75 || GetParam().row.like.empty()) {
            const Plan plan = plans(problems().typical, detail::concat(" alpha=1 beta=", beta)).at(0);
            const double exponent = std::max(std::abs(beta) + (backward || beta < 0 ? 1 : 0), 1.0);
            const std::vector<HostTensor> inputs =
                inputs_up_to(std::pow(1e18, 1 / exponent), plan.signature());
            EXPECT_EQ(reference::Trial(plan.signature(), inputs, 4096).judge(evaluate(plan, inputs)).fault,
                      "")
                << plan.signature().problem.text();
        }
    }
}

// In f32 the window's sum is infinite, so the power is zero, as PyTorch has it. In float64 it is next to
// zero.
TEST_P(Normalising, GivesTheLimitWhereASquareOverflows) {
    for (const char* beta : {" beta=0.75", " beta=0.9"}) {
        if (beta == std::string(" beta=0.75") || GetParam().row.like.empty()) {
            const Plan plan = plans(problems().typical, std::string(" alpha=1") + beta).at(0);
            std::vector<HostTensor> inputs = random_inputs(plan.signature());
            for (int64_t index = 0; index < inputs.back().size(); index += 97) {
                inputs.back().set(index, index % 2 == 0 ? 2e19 : -3e38);
            }
            const HostTensor result = evaluate(plan, inputs)[0];
            const reference::Trial trial(plan.signature(), inputs, 4096);
            for (const auto& [output, index, expected] : trial.samples()) {
                ASSERT_NEAR(result.get(index), expected.value,
                            1e-8 + reference::allowed_error(result.type(), expected))
                    << plan.signature().problem.text() << " at " << index;
            }
        }
    }
}

TEST_P(Normalising, GivesAnInfinityWhereThePowerOverflows) {
    if (!GetParam().row.like.empty()) {
        GTEST_SKIP() << "an autoscheduled kernel has the usual beta compiled in";
    }
    for (const char* beta : {"6.5", "7", "20", "5000.75"}) {
        expect_right(plans(problems().typical, detail::concat(" alpha=1e-9 k=1e-6 beta=", beta)).at(0));
    }
}

INSTANTIATE_TEST_SUITE_P(, Normalising, testing::ValuesIn(subjects_of("lrn")), subject_name);

class NormalisingBackward : public Sweeping {};

// <grad, J v> = <grad_x, v>, with J v from central differences of the float64 forward.
TEST_P(NormalisingBackward, IsTheAdjointOfTheForwardsDerivative) {
    const Plan plan = plans(problems().small).at(0);
    const Signature& signature = plan.signature();
    const std::string text = signature.problem.text();
    const std::vector<HostTensor> inputs = random_inputs(signature);
    const HostTensor direction = random_inputs(signature, 2)[0];
    const auto along = [&](double step) {
        std::vector moved = {HostTensor(DataType::f64, direction.shape())};
        for (int64_t index = 0; index < direction.size(); ++index) {
            moved[0].set(index, inputs[1].get(index) + step * direction.get(index));
        }
        const reference::Oracle forward =
            reference::oracle_for(Problem::parse("lrn" + text.substr(text.find(' '))), moved);
        double sum = 0;
        for (int64_t index = 0; index < direction.size(); ++index) {
            sum += inputs[0].get(index) * forward(0, index).value;
        }
        return sum;
    };
    const HostTensor pulled_back = evaluate(plan, inputs)[0];
    EXPECT_NEAR(
        dot(pulled_back, direction), (along(1e-5) - along(-1e-5)) / 2e-5,
        (1e-5 + 2 * reference::rounding_error(signature.type, 1)) * std::sqrt(dot(pulled_back, pulled_back)));
}

INSTANTIATE_TEST_SUITE_P(, NormalisingBackward, testing::ValuesIn(subjects_of("lrn_backward")), subject_name);

}  // namespace
}  // namespace saltern::test
