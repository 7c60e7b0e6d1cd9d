// The caller's own scratch, and running out of it.

#include "tests/support/support.h"

namespace saltern::test {
namespace {

class EachOperatorsScratch : public testing::TestWithParam<std::string> {};

TEST_P(EachOperatorsScratch, IsAllReturnedAfterAFailedAllocationAndTheContextStillWorks) {
    for (const Edge edge : {Edge::first, Edge::last}) {
        GuardedScratch scratch(edge);
        // In f16, which most operators convert in scratch.
        const Plan plan = plan_for(Problem::parse(GetParam()).set("dtype", "f16").text(),
                                   Context({.threads = 3, .allocator = scratch.allocator()}));
        const reference::Trial& trial = trial_for(plan.signature(), 1000);
        for (const int count : edge == Edge::first ? std::array{0, 2, 5} : std::array{1, 3, 20}) {
            scratch.fail_after(count);
            try {
                evaluate(plan, trial.inputs());
                EXPECT_FALSE(scratch.has_failed());
            } catch (const Error& error) {
                EXPECT_EQ(error.kind(), ErrorKind::out_of_memory) << error.what();
            }
            EXPECT_EQ(scratch.pieces_out(), 0);
        }
        scratch.fail_after(INT32_MAX);
        EXPECT_EQ(trial.judge(evaluate(plan, trial.inputs())).fault, "");
        EXPECT_EQ(scratch.pieces_out(), 0);
    }
}

INSTANTIATE_TEST_SUITE_P(, EachOperatorsScratch, testing::ValuesIn(a_large_problem_of_each_operator()),
                         [](const auto& problem) { return Problem::parse(problem.param).name(); });

}  // namespace
}  // namespace saltern::test
