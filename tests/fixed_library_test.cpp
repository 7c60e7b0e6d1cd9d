// The library that tests/CMakeLists.txt makes with saltern_add_library().

#include <fixed_kernels.h>

#include "tests/support/forced.h"

namespace saltern::test {
namespace {

std::vector<Subject> fixed_subjects() {
    std::vector<Subject> subjects;
    for (const Implementation& row : fixed_kernels()) {
        subjects.push_back({find_operator(Problem::parse(row.problem).name()).op, row});
    }
    return subjects;
}

class FixedKernel : public Forced {};

TEST_P(FixedKernel, IsRightOnItsProblemAndTakesNoOther) {
    const std::string_view problem = GetParam().row.problem;
    const std::optional<Plan> plan = try_plan(Problem::parse(problem));
    if (!plan) {
        FAIL() << "it declined " << problem;
    }
    expect_right(*plan);
    EXPECT_FALSE(try_plan(Problem::parse(problem).set("shape", "1x12x9x38")));
}

INSTANTIATE_TEST_SUITE_P(, FixedKernel, testing::ValuesIn(fixed_subjects()),
                         [](const auto& info) { return subject_name(info) + std::to_string(info.index); });

TEST(FixedLibrary, CanStandBeforeTheReadyMadeOne) {
    const Table table = fixed_kernels() + correlation_implementations();
    const convention::MegEngine params = {
        .max_displacement = 4, .pad_size = 4, .activation = {Activation::Kind::leaky_relu, 0.1F}};
    EXPECT_FALSE(Correlation(Context(), params, {{1, 12, 9, 37}}, table).implementation().problem.empty());
    EXPECT_TRUE(Correlation(Context(), params, {{2, 12, 9, 37}}, table).implementation().problem.empty());
}

}  // namespace
}  // namespace saltern::test
