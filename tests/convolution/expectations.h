#pragma once

// What the tests of convolution's methods all expect.

#include <cmath>

#include "tests/support/forced.h"
#include "tests/support/strided.h"

namespace saltern::test {

/// Leaves out the gradients, which have no fused ends.
inline std::vector<Subject> forwards_among(std::vector<Subject> subjects) {
    std::erase_if(subjects,
                  [](const Subject& subject) { return !subject.op->name.ends_with("convolution"); });
    return subjects;
}

/// Between them, these have every kind of step before and after a forward's sum.
inline constexpr std::array fused_ends = {
    " layout=nhwc input_activation=leaky_relu input_slope=0.1 bias=true sum=0.5 activation=silu",
    " input_activation=sigmoid scale=2 sum=-1 sum_after_activation=true activation=prelu"};

/// The same for a grid, which has no input activation. The last is one that needs no join.
inline constexpr std::array fused_results = {" sum=1 activation=leaky_relu slope=0.1",
                                             " layout=nhwc bias=true sum=0.5 activation=silu",
                                             " scale=2 sum=-1 sum_after_activation=true activation=prelu",
                                             " bias=true scale=2 activation=relux relux_max_limit=0.5"};

/// A value that is not finite, in the middle of an image, spoils no output but those that depend on it. For
/// the weights' gradient that is the larger image, since the other may meet padding, as it does in PyTorch.
inline void expect_exact_reach(const Plan& plan) {
    const Signature& signature = plan.signature();
    const size_t input = signature.problem.name() == "convolution_backward_weights" ? 1 : 0;
    for (const double value : {NAN, INFINITY}) {
        const reference::Trial& trial = trial_for(signature, INT64_MAX, {value, input});
        const std::vector<HostTensor> outputs = evaluate(plan, trial.inputs());
        int64_t wrong = 0;
        for (const auto& [output, index, expected] : trial.samples()) {
            const double found = outputs[output].get(index);
            const bool right =
                std::isfinite(expected.value)
                    ? std::abs(found - expected.value) <= reference::allowed_error(signature.type, expected)
                    : found == expected.value || (std::isnan(found) && std::isnan(expected.value));
            wrong += right ? 0 : 1;
        }
        EXPECT_EQ(wrong, 0) << signature.problem.text() << " with " << value;
    }
}

/// The output is the first channels of a wider image, and is its own addend. The plan has channels last.
inline void expect_right_in_a_slice_of_channels(const Plan& plan) {
    const Signature& signature = plan.signature();
    const reference::Trial& trial = trial_for(signature);
    Dims wider = plan.output_shape();
    wider[wider.rank() - 1] += 3;
    std::vector<Strided> tensors;
    tensors.reserve(signature.inputs.size());
    std::vector<ConstView> inputs;
    for (const HostTensor& input : trial.inputs()) {
        const bool is_addend = inputs.size() + 1 == signature.inputs.size();
        inputs.emplace_back(tensors
                                .emplace_back(plan.context(), input,
                                              dense_strides(is_addend ? wider : input.shape()), Edge::last)
                                .view());
    }
    plan.run(inputs, {&tensors.back().view(), 1}).wait();
    EXPECT_EQ(trial.judge(std::vector{tensors.back().gather()}).fault, "") << signature.problem.text();
}

}  // namespace saltern::test
