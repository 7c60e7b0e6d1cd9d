// saltern_add_library() with a record, an autoscheduler and a saved schedule: see tests/CMakeLists.txt.

#include <constant_kernels.h>
#include <saved_kernels.h>
#include <searched_kernels.h>
#include <tuned_kernels.h>

#include "tests/support/strided.h"

namespace saltern::test {
namespace {

Plan plan_from(const Table& table, const std::string& keys) {
    return {Context(strict), correlation_operator, Problem::parse("correlation " + keys), table};
}

TEST(AddedLibrary, RebuildsARecordsWinner) {
    if (!__builtin_cpu_supports("avx2")) {
        GTEST_SKIP() << "the record is for x86-avx2";
    }
    const Plan plan = plan_from(tuned_kernels(), "shape=1x8x16x64 max_displacement=2 pad_size=2");
    EXPECT_THAT(std::string(plan.implementation().recipe),
                HasSubstr("banded metric=product pitch=1 tile_u=2 tile_v=5"));
    expect_right(plan);
}

/// Other strides do not match the recorded calls, so they take the general kernel.
TEST(AddedLibrary, AWinnerWithConstantsTakesAnyStrides) {
    const Table table = constant_kernels();
    ASSERT_EQ(std::ranges::distance(table), 2);
    for (const Implementation& row : table) {
        const Problem problem = Problem::parse(row.problem);
        const Plan plan(Context(strict), *find_operator(problem.name()).op, problem, table);
        expect_right(plan);
        const reference::Trial& trial = trial_for(plan.signature());
        const auto with_gaps = [](Dims shape) {
            ++shape[shape.rank() - 1];
            return dense_strides(shape);
        };
        EXPECT_EQ(trial.judge(evaluate_strided(plan, trial.inputs(), Edge::last, with_gaps)).fault, "");
    }
}

TEST(AddedLibrary, RunsAnAutoscheduler) {
    const Plan plan = plan_from(searched_kernels(), "shape=1x4x9x40 pad_size=1");
    EXPECT_EQ(plan.implementation().origin, "Li2018");
    expect_right(plan);
}

TEST(AddedLibrary, TakesASavedScheduleWhichDeclinesWhatItCannotRun) {
    expect_right(plan_from(saved_kernels(), "shape=2x96x30x70 max_displacement=4 pad_size=4"));
    EXPECT_THAT([] { plan_from(saved_kernels(), "shape=1x1x6x7 max_displacement=4 pad_size=4"); },
                Fails(ErrorKind::unsupported, "tiles do not fit"));
    EXPECT_THAT([] { plan_from(saved_kernels(), "shape=2x96x30x70 max_displacement=3 pad_size=3"); },
                Fails(ErrorKind::unsupported, "other sizes"));
}

}  // namespace
}  // namespace saltern::test
