#include "tests/support/forced.h"

#include <atomic>
#include <map>
#include <random>

#include "runtime/core/engine.h"
#include "tests/support/cuda_on_opencl.h"

namespace saltern::test {
namespace {

std::span<const Kernel> real_kernels;
std::atomic<int> kernel_calls = 0;

template <size_t index>
int counted_kernel(void** arguments) {
    ++kernel_calls;
    return real_kernels[index](arguments);
}

constexpr auto counted_kernels = []<size_t... index>(std::index_sequence<index...>) {
    return std::to_array<Kernel>({counted_kernel<index>...});
}(std::make_index_sequence<most_kernels>());

/// One of the pass's implementations that run on OpenCL, by a seeded choice.
std::string_view sampled_row_of(std::string_view pass) {
    static std::map<std::string_view, std::string_view> chosen;
    if (chosen.empty()) {
        std::vector<Subject> subjects = unsampled_subjects_of("");
        std::ranges::shuffle(subjects, std::mt19937(1));
        for (const auto& [op, row] : subjects) {
            if (row.backend == Backend::opencl && row.like.empty()) {
                chosen.emplace(row.pass, row.name);
            }
        }
    }
    return chosen.at(pass);
}

}  // namespace

bool is_grid(const Implementation& row) {
    return (row.pass == "convolution" || row.pass == "winograd") &&
           (row.recipe.starts_with("blocked") || row.recipe.starts_with("direct"));
}

std::vector<Subject> unsampled_subjects_of(std::string_view family) {
    std::vector<Subject> subjects;
    for (const auto& [op, implementations] : all_operators()) {
        for (const Implementation& row : implementations() + cuda_on_opencl()) {
            // Winograd's grids are for the whole convolution, which shares its table with the product stage.
            const bool declines_all = op == &winograd_product_operator && is_grid(row);
            if (op->pass.starts_with(family) && op->is_served_by(row) && !declines_all) {
                subjects.push_back({op, row});
            }
        }
    }
    return subjects;
}

std::vector<Subject> subjects_of(std::string_view family) {
    std::vector<Subject> subjects = unsampled_subjects_of(family);
    std::erase_if(subjects, [](const Subject& subject) {
        const Implementation& row = subject.row;
        return sampling() && row.backend == Backend::opencl && row.name != sampled_row_of(row.pass);
    });
    return subjects;
}

std::vector<Subject> hand_written_subjects_of(std::string_view family) {
    std::vector<Subject> subjects = subjects_of(family);
    std::erase_if(subjects, [](const Subject& subject) { return !subject.row.like.empty(); });
    return subjects;
}

std::vector<Subject> activating_subjects_of(std::string_view family) {
    std::vector<Subject> subjects = hand_written_subjects_of(family);
    std::erase_if(subjects, [](const Subject& subject) {
        const std::string_view name = subject.op->name;
        return (!name.ends_with("tion") && name != "winograd_output") || name == "deformable_convolution";
    });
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
    if (row_.recipe.find("min_fill") != std::string_view::npos) {
        set_knob("min_fill", "0");
    }
    real_kernels = row_.kernels;
    ASSERT_LE(real_kernels.size(), most_kernels);
    row_.kernels = kernels();
    kernel_calls = 0;
}

std::span<const Kernel> Forced::kernels() {
    return std::span(counted_kernels).first(real_kernels.size());
}

void Forced::set_knob(std::string_view name, std::string_view value) {
    if (!row_.definition.empty()) {
        return;
    }
    recipe_ = Problem::parse(row_.recipe).set(name, value).text();
    variant_ = op().read_recipe(recipe_);
    row_.recipe = recipe_;
    row_.variant = variant_;
}

void Forced::TearDown() {
    EXPECT_TRUE(IsSkipped() || kernel_calls > 0) << "the implementation never ran";
}

std::optional<Plan> Forced::try_plan(const Problem& problem, const Context& context) const {
    try {
        return forced_plan(problem, context);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::unsupported) {
            throw;
        }
        return std::nullopt;
    }
}

}  // namespace saltern::test
