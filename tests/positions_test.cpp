// Positions are data, so no value of theirs may lead a kernel outside its tensors or its scratch.

#include <cfloat>
#include <cmath>

#include "runtime/problem/text.h"
#include "tests/support/strided.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

size_t index_of_positions(const Signature& signature) {
    return std::ranges::find_if(
               signature.inputs,
               [](const TensorSpec& input) { return input.name == "offset" || input.name == "coords"; }) -
           signature.inputs.begin();
}

/// Replaces about one position in `rarity` by one of these, with either sign.
std::vector<HostTensor> inputs_with(const Signature& signature, const std::vector<double>& wild,
                                    int64_t rarity) {
    std::mt19937 random(7);
    const Dice dice{random};
    std::vector<HostTensor> inputs = random_inputs(signature);
    HostTensor& positions = inputs[index_of_positions(signature)];
    for (int64_t index = 0; index < positions.size(); ++index) {
        if (dice.from(1, rarity) == 1) {
            positions.set(index, wild[dice.from(0, std::ssize(wild) - 1)] * (dice.from(0, 1) == 0 ? 1 : -1));
        }
    }
    return inputs;
}

/// NaN must be exactly where the reference has it.
std::string first_fault(const reference::Trial& trial, const std::vector<HostTensor>& outputs) {
    for (const auto& [output, index, expected] : trial.samples()) {
        const double value = outputs[output].get(index);
        if (std::isnan(expected.value) ? !std::isnan(value)
                                       : !(std::abs(value - expected.value) <=
                                           reference::allowed_error(outputs[output].type(), expected))) {
            return detail::concat("output ", output, " has ", value, " at ", index, ", not ", expected.value);
        }
    }
    return {};
}

class Positions : public Sweeping {
protected:
    /// On the CPU every tensor, and every piece of scratch, meets a page that faults. OpenCL checks each
    /// index.
    void expect_right_with(const std::vector<double>& wild, int64_t rarity) {
        for (const Edge edge : {Edge::first, Edge::last}) {
            GuardedScratch scratch(edge);
            const Context context =
                backend() == Backend::cpu
                    ? Context({.threads = 2, .allocator = scratch.allocator()})
                    : shared_context(backend(), backend() == Backend::opencl && !sampling());
            for (const Plan& plan : plans(problems().typical, context)) {
                const reference::Trial trial(plan.signature(), inputs_with(plan.signature(), wild, rarity),
                                             2000);
                EXPECT_EQ(first_fault(trial, evaluate_strided(plan, trial.inputs(), edge, dense_strides)), "")
                    << plan.signature().problem.text();
            }
        }
    }
};

const std::vector<double> far_away = {0x1p23, 0x1p24, 0x1p25, 0x1p31,  0x1p32,
                                      0x1p60, 0x1p63, 0x1p64, FLT_MAX, INFINITY};

TEST_P(Positions, ThatAreHugeOrInfiniteLieOutsideTheImage) {
    expect_right_with(far_away, 5);
    expect_right_with(far_away, 1);
}

TEST_P(Positions, ThatAreNanGiveNanAndTouchNothing) {
    expect_right_with({NAN}, 300);
    expect_right_with({NAN, INFINITY}, 1);
}

// A tile's windows then lie far apart, and cross every edge of the image.
TEST_P(Positions, MayBeAnywhereAroundTheImage) {
    std::vector<double> quarters(100);
    std::ranges::generate(quarters, [place = 0.0]() mutable { return place += 0.25; });
    quarters.push_back(FLT_MIN);
    expect_right_with(quarters, 1);
}

std::vector<Subject> subjects_that_sample() {
    std::vector<Subject> subjects = subjects_of("deformable");
    std::ranges::copy(subjects_of("lookup"), std::back_inserter(subjects));
    return subjects;
}

INSTANTIATE_TEST_SUITE_P(, Positions, testing::ValuesIn(subjects_that_sample()), subject_name);

}  // namespace
}  // namespace saltern::test
