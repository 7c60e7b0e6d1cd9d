// What the look-up must do whatever the reference says, and its typed interface.

#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

class Lookup : public Sweeping {};

// The result is linear in each of a and b.
TEST_P(Lookup, GradientsAreAdjoints) {
    for (const Plan& backward : plans(problems().typical)) {
        const std::vector<HostTensor> inputs = random_inputs(backward.signature());
        const std::vector<HostTensor> gradients = evaluate(backward, inputs);
        const std::string text = backward.signature().problem.text();
        const Plan forward = plan_for("correlation_lookup" + text.substr(text.find(' ')));
        const double expected = dot(evaluate(forward, std::span(inputs).subspan(1))[0], inputs[0]);
        EXPECT_NEAR(dot(gradients[0], inputs[1]), expected, 1e-3) << text;
        EXPECT_NEAR(dot(gradients[1], inputs[2]), expected, 1e-3) << text;
    }
}

std::vector<Subject> lookup_gradients() {
    std::vector<Subject> subjects = subjects_of("lookup");
    std::erase_if(subjects,
                  [](const Subject& subject) { return subject.op == &correlation_lookup_operator; });
    return subjects;
}

INSTANTIATE_TEST_SUITE_P(, Lookup, testing::ValuesIn(lookup_gradients()), subject_name);

// Checkpoints were trained with this order, which is not the fixed window's.
TEST(CorrelationLookup, CountsHorizontalStepsSlowest) {
    const CorrelationLookup lookup(shared_context(Backend::cpu), {.radius = 1, .levels = 1, .b_size = {3}},
                                   {{1, 1, 1, 1}});
    HostTensor out(DataType::f32, lookup.output_shape());
    const HostTensor b = tensor_of({1, 1, 3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
    lookup.run(tensor_of({1, 1, 1, 1}, {1}).view(), b.view(), tensor_of({1, 2, 1, 1}, {1, 1}).view(),
               out.view());
    EXPECT_THAT(values_of(out), testing::ElementsAre(1, 4, 7, 2, 5, 8, 3, 6, 9));
}

TEST(CorrelationLookup, TakesAPyramidThatWasMadeOnce) {
    const CorrelationLookup lookup(shared_context(Backend::cpu), {.radius = 3, .levels = 2}, {{2, 5, 9, 11}});
    const reference::Trial& trial = trial_for(lookup.signature());
    const std::vector<HostTensor>& given = trial.inputs();
    const PackedWeights pyramid = lookup.pack(given[1].view());
    std::vector<HostTensor> results = reference::blank_outputs(lookup.signature());
    lookup.run(given[0].view(), pyramid, given[2].view(), results[0].view());
    EXPECT_EQ(trial.judge(results).fault, "");

    const CorrelationLookup deeper(shared_context(Backend::cpu), {.radius = 3, .levels = 3}, {{2, 5, 9, 11}});
    EXPECT_THAT([&] { deeper.run(given[0].view(), pyramid, given[2].view(), results[0].view()); },
                Fails(ErrorKind::invalid, "2 levels"));
}

TEST(CorrelationLookup, GivesBothGradients) {
    const CorrelationLookupBackward backward(shared_context(Backend::cpu), {.axes = 1, .b_size = {3, 20}},
                                             {{2, 5, 3, 11}});
    const reference::Trial& trial = trial_for(backward.signature());
    const std::vector<HostTensor>& given = trial.inputs();
    std::vector<HostTensor> results = reference::blank_outputs(backward.signature());
    backward.run(given[0].view(), given[1].view(), given[2].view(), given[3].view(), results[0].view(),
                 results[1].view());
    EXPECT_EQ(trial.judge(results).fault, "");
}

TEST(CorrelationLookup, NeedsLittleScratchAtFullHd) {
    EXPECT_LT(plan_for("correlation_lookup shape=1x256x135x240").scratch_bytes(), 8 << 20);
    EXPECT_LT(plan_for("correlation_lookup_backward shape=1x256x135x240").scratch_bytes(), 160 << 20);
}

TEST(CorrelationLookup, NamesWhatItRefuses) {
    const auto planning = [](const std::string& keys) {
        return [=] { plan_for("correlation_lookup shape=1x4x5x6 " + keys); };
    };
    EXPECT_THAT(planning("levels=17"), Fails(ErrorKind::invalid, "levels=17", "16"));
    EXPECT_THAT(planning("radius=-1"), Fails(ErrorKind::invalid, "radius=-1"));
    EXPECT_THAT(planning("axes=1 b_size=4,6"), Fails(ErrorKind::invalid, "b_size=4,6", "height"));
    EXPECT_THAT(planning("b_size=1,9000000"), Fails(ErrorKind::invalid, "9000000", "f32"));
    EXPECT_THAT([] { plan_for("correlation_lookup shape=1000000x400x1x1 radius=255 levels=16"); },
                Fails(ErrorKind::unsupported, "pyramid", "2^48"));
    EXPECT_THAT(planning("b_size=20000"), Fails(ErrorKind::unsupported, "one image of b"));
    EXPECT_EQ(plan_for("correlation_lookup shape=1x4x5x6 b_size=5,6").signature().problem.text(),
              "correlation_lookup shape=1x4x5x6");
}

}  // namespace
}  // namespace saltern::test
