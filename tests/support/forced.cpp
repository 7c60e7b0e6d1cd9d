#include "tests/support/forced.h"

#include <algorithm>
#include <cctype>

#include "runtime/core/engine.h"

namespace saltern::test {
namespace {

Kernel real_kernel = nullptr;
int kernel_calls = 0;

constexpr Kernel counted_kernel = [](void** arguments) {
    ++kernel_calls;
    return real_kernel(arguments);
};

}  // namespace

std::vector<Subject> subjects_of(std::string_view family) {
    std::vector<Subject> subjects;
    for (const auto& [op, implementations] : all_operators()) {
        for (const Implementation& row : op->name.starts_with(family) ? implementations() : Table()) {
            subjects.push_back({op, row});
        }
    }
    return subjects;
}

std::string subject_name(const testing::TestParamInfo<Subject>& info) {
    std::string name = std::string(info.param.row.name) + "_" + std::string(info.param.op->name);
    std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
    return name;
}

ContextOptions Forced::options() {
    ContextOptions options = strict;
    options.backend = GetParam().row.backend;
    return options;
}

void Forced::SetUp() {
    row_ = GetParam().row;
    if (const std::string obstacle = context_.engine().obstacle_to(detail::find_target(row_.target));
        !obstacle.empty()) {
        GTEST_SKIP() << obstacle;
    }
    recipe_ = Problem::parse(row_.recipe).set("min_fill", "0").text();
    row_.recipe = recipe_;
    real_kernel = row_.kernels[0];
    row_.kernels = {&counted_kernel, 1};
    kernel_calls = 0;
}

void Forced::TearDown() {
    EXPECT_TRUE(IsSkipped() || kernel_calls > 0) << "the implementation never ran";
}

std::optional<Plan> Forced::try_plan(const std::string& keys, const Context& context) const {
    const Operator& op = *GetParam().op;
    try {
        return Plan(context, op, Problem::parse(std::string(op.name) + " " + keys), Table({&row_, 1}));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::unsupported) {
            throw;
        }
        return std::nullopt;
    }
}

}  // namespace saltern::test
