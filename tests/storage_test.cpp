// 16-bit floats on their way in and out, for every bit pattern.

#include <cmath>
#include <set>

#include "runtime/problem/targets.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

class Storage : public testing::TestWithParam<std::tuple<DataType, std::string>> {};

// A product of two 16-bit floats is exact in f32, so the only rounding is the one on the way out.
TEST_P(Storage, RoundsToNearestEvenAndKeepsInfinityAndNan) {
    const auto& [type, target] = GetParam();
    const detail::TargetInfo& info = detail::find_target(target);
    if (const std::string absence = absence_of(info.backend); !absence.empty()) {
        GTEST_SKIP() << absence;
    }
    const Plan plan =
        plan_for("correlation shape=1x1x256x256 max_displacement=0 dtype=" + std::string(name_of(type)),
                 Context({.backend = info.backend, .max_isa = info.isa}));
    for (const double factor : {1.0, 1.5, 0.40625}) {
        std::vector inputs(2, HostTensor(type, {1, 1, 256, 256}));
        for (int64_t i = 0; i < inputs[0].size(); ++i) {
            static_cast<uint16_t*>(inputs[0].view().data)[i] = static_cast<uint16_t>(i);
            inputs[1].set(i, factor);
        }
        const HostTensor products = evaluate(plan, inputs)[0];
        HostTensor expected(type, {1});
        for (int64_t i = 0; i < products.size(); ++i) {
            expected.set(0, inputs[0].get(i) * factor);
            const bool both_nan = std::isnan(expected.get(0)) && std::isnan(products.get(i));
            // A GPU may flush f32's subnormals, which bf16 shares.
            const bool flushed = info.backend != Backend::cpu && products.get(i) == 0 &&
                                 std::abs(inputs[0].get(i)) * std::min(factor, 1.0) < 0x1p-126;
            ASSERT_TRUE(both_nan || flushed || products.get(i) == expected.get(0))
                << inputs[0].get(i) << " * " << factor << " gave " << products.get(i);
        }
    }
}

std::set<std::string> targets() {
    std::set<std::string> names;
    for (const Implementation& row : correlation_implementations()) {
        names.emplace(row.target);
    }
    return names;
}

INSTANTIATE_TEST_SUITE_P(
    , Storage, testing::Combine(testing::Values(DataType::f16, DataType::bf16), testing::ValuesIn(targets())),
    [](const auto& info) {
        return identifier(std::get<1>(info.param) + "_" + std::string(name_of(std::get<0>(info.param))));
    });

TEST(Reference, NoticesAWrongOrUnwrittenElement) {
    const Plan plan = plan_for("correlation shape=1x8x5x6 pad_size=1");
    const reference::Trial trial(plan.signature(), random_inputs(plan.signature()));
    std::vector<HostTensor> outputs = evaluate(plan, trial.inputs());
    outputs[0].set(127, outputs[0].get(127) + 1e-6);
    EXPECT_THAT(trial.judge(outputs).fault, HasSubstr("[0,4,1,1]"));
    EXPECT_THAT(trial.judge(reference::blank_outputs(plan.signature())).fault, HasSubstr("nan"));
}

TEST(Reference, TakesOnlyTheRightInfinityForAnOverflow) {
    for (const char* problem : {"lrn shape=1x1x1 size=1 k=1e-6 alpha=0 beta=20",
                                "lrn shape=1x1x1 size=1 k=1e-6 alpha=0 beta=1 dtype=f16"}) {
        const Signature signature = plan_for(problem).signature();
        std::vector tensors = {HostTensor(signature.type, {1, 1, 1})};
        tensors[0].set(0, -0.5);
        const reference::Trial trial(signature, tensors);
        for (const double result : {-INFINITY, INFINITY, NAN, -1.0F}) {
            tensors[0].set(0, result);
            EXPECT_EQ(trial.judge(tensors).fault.empty(), result == -INFINITY) << problem << ": " << result;
        }
    }
}

}  // namespace
}  // namespace saltern::test
