#include "tests/support/forced.h"

#include "runtime/core/engine.h"
#include "tests/support/cuda_on_opencl.h"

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
        for (const Implementation& row : implementations() + cuda_on_opencl()) {
            if (op->name.starts_with(family) && row.pass == op->pass) {
                subjects.push_back({op, row});
            }
        }
    }
    return subjects;
}

std::string subject_name(const testing::TestParamInfo<Subject>& info) {
    return identifier(std::string(info.param.row.name) + "_" + std::string(info.param.op->name));
}

void Forced::SetUp() {
    row_ = GetParam().row;
    std::string obstacle = absence_of(backend());
    if (obstacle.empty()) {
        obstacle = shared_context(backend()).engine().obstacle_to(detail::find_target(row_.target));
    }
    if (!obstacle.empty()) {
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
