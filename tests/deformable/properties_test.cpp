// What deformable convolution must do whatever the reference says, and its typed interface.

#include "runtime/problem/text.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

class Deformable : public Sweeping {};

// The result is linear in each of x, the weights and the mask.
TEST_P(Deformable, GradientsAreAdjoints) {
    for (const Plan& backward : plans(problems().typical, " bias=false mask=true")) {
        const std::vector<HostTensor> inputs = random_inputs(backward.signature());
        const std::vector<HostTensor> gradients = evaluate(backward, inputs);
        const std::string text = backward.signature().problem.text();
        const Plan forward = plan_for("deformable_convolution" + text.substr(text.find(' ')));
        const double expected = dot(evaluate(forward, std::span(inputs).subspan(1))[0], inputs[0]);
        for (const size_t linear : {0, 2, 3}) {
            EXPECT_NEAR(dot(gradients[linear], inputs[linear + 1]), expected, 1e-3) << text << ": " << linear;
        }
    }
}

std::vector<Subject> deformable_gradients() {
    std::vector<Subject> subjects = subjects_of("deformable");
    std::erase_if(subjects,
                  [](const Subject& subject) { return subject.op == &deformable_convolution_operator; });
    return subjects;
}

INSTANTIATE_TEST_SUITE_P(, Deformable, testing::ValuesIn(deformable_gradients()), subject_name);

const DeformableParams deformable_layer = {.out_channels = 4,
                                           .kernel = {2, 3},
                                           .stride = {2, 1},
                                           .padding = {1},
                                           .groups = 2,
                                           .offset_groups = 3,
                                           .bias = true,
                                           .mask = true};

TEST(DeformableConvolution, TakesNamedTensorsAndPackedWeights) {
    const DeformableConvolution forward(shared_context(Backend::cpu), deformable_layer, {{2, 6, 5, 7}});
    EXPECT_EQ(forward.signature().problem.text(),
              "deformable_convolution shape=2x6x5x7 out_channels=4 groups=2 kernel=2,3 stride=2,1 padding=1 "
              "offset_groups=3 bias=true mask=true");
    const reference::Trial& trial = trial_for(forward.signature());
    const std::vector<HostTensor>& given = trial.inputs();
    const DeformableInputs inputs = {
        .x = given[0].view(), .offset = given[1].view(), .bias = given[3].view(), .mask = given[4].view()};
    std::vector<HostTensor> plain = reference::blank_outputs(forward.signature()), packed = plain;
    forward.run(inputs, given[2].view(), plain[0].view());
    forward.run(inputs, forward.pack(given[2].view()), packed[0].view());
    EXPECT_EQ(trial.judge(plain).fault, "");
    EXPECT_EQ(trial.judge(packed).fault, "");
    EXPECT_THAT([&] { forward.run({inputs.x, inputs.offset}, given[2].view(), plain[0].view()); },
                Fails(ErrorKind::invalid, "bias, mask"));
}

TEST(DeformableConvolution, GivesNamedGradients) {
    const DeformableConvolutionBackward backward(shared_context(Backend::cpu), deformable_layer,
                                                 {{2, 6, 5, 7}});
    const reference::Trial& trial = trial_for(backward.signature());
    const std::vector<HostTensor>& given = trial.inputs();
    std::vector<HostTensor> results = reference::blank_outputs(backward.signature());
    backward.run(given[0].view(), {.x = given[1].view(), .offset = given[2].view(), .mask = given[4].view()},
                 given[3].view(),
                 {.x = results[0].view(),
                  .offset = results[1].view(),
                  .weights = results[2].view(),
                  .bias = results[3].view(),
                  .mask = results[4].view()});
    EXPECT_EQ(trial.judge(results).fault, "");
}

TEST(DeformableConvolution, NeverHoldsAllItsColumns) {
    constexpr size_t columns = sizeof(float) * 64 * 9 * 128 * 128;
    for (const char* name : {"deformable_convolution", "deformable_convolution_backward"}) {
        const Plan plan = plan_for(
            detail::concat(name, " shape=1x64x128x128 out_channels=64 kernel=3 padding=1 mask=true"));
        EXPECT_LT(plan.scratch_bytes(), columns / 2) << name;
    }
}

TEST(DeformableConvolution, LeavesManyWeightsUnpackedForFewPixels) {
    for (const char* keys :
         {"shape=1x40x7x7", "shape=3x40x4x5 groups=2 offset_groups=4 bias=true mask=true layout=nhwc"}) {
        const Context context(strict);
        const Plan plan = plan_for(
            detail::concat("deformable_convolution out_channels=1000 kernel=3 padding=1 ", keys), context);
        const reference::Trial& trial = trial_for(plan.signature(), 4000);
        std::vector<ConstView> inputs;
        std::ranges::transform(trial.inputs(), std::back_inserter(inputs),
                               [](const HostTensor& input) { return input.view(); });
        std::vector<HostTensor> results = reference::blank_outputs(plan.signature());
        plan.run(inputs, std::array{results[0].view()});
        EXPECT_EQ(trial.judge(results).fault, "") << keys;
        EXPECT_LE(context.scratch_high_water(), std::min(plan.scratch_bytes(), trial.inputs()[2].bytes()))
            << keys;
    }
}

TEST(DeformableConvolution, NamesWhatItRefuses) {
    const auto planning = [](const std::string& keys) {
        return [=] { plan_for("deformable_convolution out_channels=4 kernel=1 " + keys); };
    };
    EXPECT_THAT(planning("shape=1x4x5"), Fails(ErrorKind::invalid, "shape=1x4x5", "4 extents"));
    EXPECT_THAT(planning("shape=1x4x5x5 offset_groups=3"),
                Fails(ErrorKind::invalid, "offset_groups=3", "4 channels"));
    EXPECT_THAT(planning("shape=1x4x5x9000000"), Fails(ErrorKind::invalid, "9000000", "f32"));
    EXPECT_THAT(planning("shape=1x4x20000x20000"), Fails(ErrorKind::unsupported, "one image"));
}

}  // namespace
}  // namespace saltern::test
