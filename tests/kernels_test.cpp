// Each compiled kernel runs at least once, also the helpers that few problems need. Where the sweeps are only
// sampled, as under an emulator, these still run whole.

#include <mutex>
#include <set>
#include <utility>

#include "runtime/convolution/contract.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

/// A copy of a row that notes which of its kernels are called. There is only one at a time.
class Spy {
public:
    explicit Spy(const Implementation& row) : row_(row), real_(row.kernels) {
        row_.kernels = std::span(stand_ins).first(real_.size());
        current = this;
    }

    [[nodiscard]] const Implementation& row() const { return row_; }

    /// The kernels that the plan calls. They are only really run if the launcher looks at what they give.
    std::set<Kernel> kernels_for(const Plan& plan) {
        called_.clear();
        skipping_ = row_.pass != "winograd" || row_.backend != Backend::cpu;
        evaluate(plan, random_inputs(plan.signature()));
        skipping_ = false;
        return called_;
    }

private:
    template <size_t index>
    static int stand_in(void** arguments) {
        current->note(current->real_[index]);
        return current->skipping_ ? 0 : current->real_[index](arguments);
    }

    /// A plan's pieces call their kernels from all of its threads.
    void note(Kernel kernel) {
        const std::scoped_lock lock(mutex_);
        called_.insert(kernel);
    }

    static inline Spy* current = nullptr;
    static inline const auto stand_ins = []<size_t... index>(std::index_sequence<index...>) {
        return std::to_array<Kernel>({stand_in<index>...});
    }(std::make_index_sequence<most_kernels>());

    Implementation row_;
    std::span<const Kernel> real_;
    std::mutex mutex_;
    std::set<Kernel> called_;
    bool skipping_ = false;
};

/// Rows share helpers, which need to run only once.
std::set<Kernel> kernels_run;

bool all_have_run(std::span<const Kernel> kernels) {
    return std::ranges::all_of(kernels, [](Kernel kernel) { return kernels_run.contains(kernel); });
}

void expect_all_have_run(std::span<const Kernel> kernels) {
    for (size_t index = 0; index < kernels.size(); ++index) {
        EXPECT_TRUE(kernels_run.contains(kernels[index])) << "kernel " << index << " never ran";
    }
}

void run_if_new(Spy& spy, const Plan& plan) {
    const size_t before = kernels_run.size();
    kernels_run.merge(spy.kernels_for(plan));
    if (kernels_run.size() > before) {
        expect_right(plan);
    }
}

/// One for each row, whichever of its operators comes first. General rows lead, since they use every helper.
std::vector<Subject> distinct_rows(bool (*same)(const Implementation&, const Implementation&)) {
    std::vector<Subject> distinct;
    for (const Subject& subject : unsampled_subjects_of("")) {
        if (std::ranges::none_of(distinct,
                                 [&](const Subject& other) { return same(subject.row, other.row); })) {
            distinct.push_back(subject);
        }
    }
    std::ranges::reverse(distinct);
    return distinct;
}

class EachKernel : public Sweeping {
protected:
    void TearDown() override {}  // These tests count the calls themselves.

    /// To each operator that shares the row.
    void offer(Spy& spy, const std::vector<std::string>& problems, const std::string& more = "") {
        const Implementation& row = GetParam().row;
        for (const auto& [each, implementations] : all_operators()) {
            if (!each->is_served_by(row) || all_have_run(row.kernels)) {
                continue;
            }
            set_operator(*each);
            for (const std::string& keys : or_sizes_of_class(problems)) {
                if (const std::optional<Plan> plan = try_plan(adapted(keys, more))) {
                    run_if_new(spy, *plan);
                }
            }
        }
    }
};

TEST_P(EachKernel, RunsOnceAndIsRight) {
    std::span<const Kernel> kernels = GetParam().row.kernels;
    Spy spy(GetParam().row);
    set_kernels(spy.row().kernels);
    if (is_grid(GetParam().row)) {
        set_knob("parts", "2");  // Then even f32 needs the join.
    } else if (GetParam().row.pass == "convolution" && GetParam().row.definition.empty()) {
        // The rest are Winograd's transforms and the sliding windows, each of which tests/convolution forces.
        kernels = kernels.first(convolution::activate_kernel.index + 1);
        set_operator(convolution_operator);
        const Problem activating =
            adapted(problems().small.back(), " input_activation=leaky_relu input_slope=0.5");
        set_knob("form", "phases");
        run_if_new(spy, forced_plan(activating));
    }
    if (GetParam().row.pass == "convolution" || GetParam().row.pass == "winograd") {
        set_knob("form", "overlap_add");  // It calls the kernel of the other forms too.
    }
    for (const char* more : {"", " dtype=f16"}) {
        offer(spy, problems().small, more);
    }
    std::mt19937 random(5);
    for (int tries = 0; tries < 100 && !all_have_run(kernels); ++tries) {
        offer(spy, {problems().random(random)});
    }
    expect_all_have_run(kernels);
}

INSTANTIATE_TEST_SUITE_P(, EachKernel,
                         testing::ValuesIn(distinct_rows([](const auto& one, const auto& other) {
                             return one.kernels.data() == other.kernels.data();
                         })),
                         subject_name);

class EachKernelThatCopies : public EachKernel {};

TEST_P(EachKernelThatCopies, RunsOnceAndIsRight) {
    const Implementation& repack = *GetParam().row.repack;
    Spy spy(repack);
    for (const char* text :
         {"lrn shape=1x3x5 size=3 dtype=f16", "correlation shape=1x2x3x4 kernel_size=3 pad_size=2 dtype=bf16",
          "vol2col shape=1x3x5 kernel=2 layout=nhwc", "vol2col shape=1x3x5 kernel=2 layout=nhwc dtype=f16",
          "vol2col shape=1x3x5 kernel=2 layout=nhwc dtype=f64"}) {
        const Problem problem = Problem::parse(text);
        std::vector<Implementation> rows;
        for (Subject subject : unsampled_subjects_of("")) {
            if (std::exchange(subject.row.repack, &spy.row()) == &repack) {
                rows.push_back(subject.row);
            }
        }
        run_if_new(spy, {shared_context(backend()), *find_operator(problem.name()).op, problem, Table(rows)});
    }
    expect_all_have_run(repack.kernels);
}

INSTANTIATE_TEST_SUITE_P(, EachKernelThatCopies,
                         testing::ValuesIn(distinct_rows([](const auto& one, const auto& other) {
                             return one.repack == other.repack;
                         })),
                         subject_name);

}  // namespace
}  // namespace saltern::test
