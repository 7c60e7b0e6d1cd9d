// What holds of every implementation of convolution, beside agreeing with the reference on its usual path.

#include <cmath>

#include "tests/convolution/expectations.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

std::vector<Subject> gradients() {
    std::vector<Subject> subjects = subjects_of("convolution");
    std::erase_if(subjects, [](const Subject& subject) { return subject.op->name.ends_with("convolution"); });
    return subjects;
}

class Convolving : public Sweeping {};

TEST_P(Convolving, IsRightInEveryFormOnRandomProblems) {
    std::mt19937 random(3);
    for (const char* form : {"phases", "folded", "overlap_add"}) {
        SCOPED_TRACE(form);
        set_knob("form", form);
        std::ranges::for_each(random_plans(15, random, shared_context(backend())), expect_right);
    }
}

TEST_P(Convolving, IsRightWhereAPhaseHasTapsAlongOnlySomeAxes) {
    for (const char* form : {"phases", "folded", "overlap_add"}) {
        SCOPED_TRACE(form);
        set_knob("form", form);
        std::ranges::for_each(
            plans({"shape=1x5x7x4x4 out_channels=2 kernel=3,1,2 stride=1,3,2 winograd=false",
                   "shape=1x3x7x4x4 out_channels=3 groups=3 kernel=3,1,2 stride=1,3,2 winograd=false"}),
            expect_right);
    }
}

// docs/convolution.md promises this of the images, and not of the weights, which may meet padding.
TEST_P(Convolving, CarriesNanAndInfinityToJustWhatDependsOnThem) {
    for (const char* form : {"cheapest", "phases", "folded", "overlap_add"}) {
        SCOPED_TRACE(form);
        set_knob("form", form);
        std::ranges::for_each(
            plans({"shape=2x5x15x16 out_channels=3 kernel=3 stride=2 padding=1",
                   "shape=1x4x11x12 out_channels=2 kernel=3,2 padding=1 layout=nhwc",
                   "shape=1x3x40 out_channels=2 kernel=5 stride=3",
                   "shape=1x19x15x16 out_channels=19 groups=19 kernel=3 stride=2 padding=1"},
                  " winograd=false"),
            expect_exact_reach);
    }
}

// A small cache cuts images into pieces within their rows, and sums into parts.
TEST_P(Convolving, IsRightInPiecesAtEveryTileEdge) {
    set_knob("cache_kb", "32");
    const bool forward = GetParam().op->name.ends_with("convolution");
    for (const char* form : {"phases", "folded", "overlap_add"}) {
        SCOPED_TRACE(form);
        set_knob("form", form);
        std::ranges::for_each(
            plans({"shape=2x5x9001 out_channels=3 kernel=7 stride=3 padding=2",
                   "shape=1x6x61x83 out_channels=4 kernel=5,4 stride=3,2 padding=1 layout=nhwc",
                   "shape=1x700x3x4 out_channels=9 kernel=3 stride=2 padding=1",
                   "shape=1x9x3x4 out_channels=700 kernel=3 padding=1",
                   "shape=2x7x50x60 out_channels=7 groups=7 kernel=3 stride=2 dilation=2"},
                  forward ? " winograd=false bias=true sum=2 scale=0.5 activation=prelu"
                          : " winograd=false bias=true"),
            expect_right);
    }
}

INSTANTIATE_TEST_SUITE_P(, Convolving, testing::ValuesIn(hand_written_subjects_of("convolution")),
                         subject_name);

class ConvolvingForward : public Sweeping {};

TEST_P(ConvolvingForward, FusesBothEndsInEveryForm) {
    for (const char* form : {"cheapest", "phases", "folded", "overlap_add"}) {
        SCOPED_TRACE(form);
        set_knob("form", form);
        for (const char* ends :
             is_grid(GetParam().row) ? std::span<const char* const>(fused_results) : fused_ends) {
            std::ranges::for_each(plans(problems().typical, ends), expect_right);
        }
        std::ranges::for_each(plans(problems().typical, " layout=nhwc sum=0.5"),
                              expect_right_in_a_slice_of_channels);
    }
}

INSTANTIATE_TEST_SUITE_P(, ConvolvingForward, testing::ValuesIn(activating_subjects_of("convolution")),
                         subject_name);

class ConvolvingBackward : public Sweeping {};

// The forward is linear in x and in the weights: <grad, y> = <grad_x, x> = <grad_weights, weights>.
TEST_P(ConvolvingBackward, IsTheAdjointOfTheForward) {
    const std::string_view name = GetParam().op->name;
    const size_t own = name.ends_with("weights") ? 1 : 0;
    for (const Plan& plan : plans(problems().typical)) {
        const std::string text = plan.signature().problem.text();
        const Plan forward =
            plan_for(std::string(name.substr(0, name.find('_'))) + text.substr(text.find(' ')));
        const std::vector<HostTensor> inputs = random_inputs(forward.signature());
        const HostTensor y = evaluate(forward, inputs)[0];
        const HostTensor grad = random_inputs(plan.signature(), 2)[0];
        const HostTensor pulled_back = evaluate(plan, std::array{grad, inputs[1 - own]})[0];
        EXPECT_NEAR(dot(pulled_back, inputs[own]), dot(grad, y), 1e-5 * std::sqrt(dot(y, y))) << text;
    }
}

INSTANTIATE_TEST_SUITE_P(, ConvolvingBackward, testing::ValuesIn(gradients()), subject_name);

}  // namespace
}  // namespace saltern::test
