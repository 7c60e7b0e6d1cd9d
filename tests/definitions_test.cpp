// The ready-made library has each definition for one class of problems. These tests reach the definitions'
// other keys: the build compiles one for each line of tests/*/definitions.txt.

#include <definition_kernels.h>

#include <set>

#include "tests/support/strided.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

class EachDefinition : public testing::TestWithParam<std::string_view> {};

TEST_P(EachDefinition, IsRightWithAnyStridesAndRepeatsBitForBit) {
    const Problem problem = Problem::parse(GetParam());
    const Plan plan(shared_context(Backend::cpu), *find_operator(problem.name()).op, problem,
                    definition_kernels());
    EXPECT_EQ(plan.implementation().definition, problem.name());
    expect_right(plan);

    const reference::Trial& trial = trial_for(plan.signature());
    const std::vector<HostTensor> dense = evaluate(plan, trial.inputs());
    std::mt19937 random(6);
    for (const Edge edge : {Edge::first, Edge::last}) {
        const auto strides_of = [&](const Dims& shape) { return random_strides(shape, random); };
        EXPECT_TRUE(evaluate_strided(plan, trial.inputs(), edge, strides_of) == dense);
    }
}

std::vector<std::string_view> defined_problems() {
    std::vector<std::string_view> problems;
    std::ranges::transform(definition_kernels(), std::back_inserter(problems), &Implementation::problem);
    return problems;
}

INSTANTIATE_TEST_SUITE_P(, EachDefinition, testing::ValuesIn(defined_problems()), [](const auto& info) {
    return Problem::parse(info.param).name() + "_" + std::to_string(info.index);
});

TEST(Definitions, EachOperatorsIsTested) {
    std::set<std::string_view> tested;
    for (const Implementation& row : definition_kernels()) {
        tested.insert(row.definition);
    }
    for (const auto& [op, implementations] : all_operators()) {
        EXPECT_TRUE(tested.contains(op->name)) << op->name;
    }
}

}  // namespace
}  // namespace saltern::test
