#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace saltern::test {

struct Subject {
    const Operator* op;
    Implementation row;

    friend std::ostream& operator<<(std::ostream& stream, const Subject& subject) {
        return stream << subject.op->name << " --impl " << subject.row.name;
    }
};

/// Whether the row is one of convolution's grids, and not a sweep.
bool is_grid(const Implementation& row);

/// Each implementation of each operator whose pass starts with `family`.
std::vector<Subject> unsampled_subjects_of(std::string_view family);

/// The same, but if `sampling()`, only a few of OpenCL's.
std::vector<Subject> subjects_of(std::string_view family);

/// Of those, the ones that no autoscheduler made.
std::vector<Subject> hand_written_subjects_of(std::string_view family);

/// Of those, the forward passes that take any activation. An autoscheduled class has none.
std::vector<Subject> activating_subjects_of(std::string_view family);

std::string subject_name(const testing::TestParamInfo<Subject>& info);

/// No row has more.
inline constexpr size_t most_kernels = 64;

/// A test of one implementation, which fails unless one of that implementation's own kernels was called.
class Forced : public testing::TestWithParam<Subject> {
protected:
    void SetUp() override;
    void TearDown() override;

    [[nodiscard]] static Backend backend() { return GetParam().row.backend; }

    /// The subject's, unless a test has set another that shares its kernels.
    [[nodiscard]] const Operator& op() const { return *op_; }
    void set_operator(const Operator& op) { op_ = &op; }

    /// The subject's kernels, each of which counts its calls.
    [[nodiscard]] static std::span<const Kernel> kernels();
    void set_kernels(std::span<const Kernel> kernels) { row_.kernels = kernels; }

    /// For one that only the launcher reads. A definition has none.
    void set_knob(std::string_view name, std::string_view value);

    /// Throws if the implementation cannot take the problem.
    [[nodiscard]] Plan forced_plan(const Problem& problem,
                                   const Context& context = shared_context(backend())) const {
        return {context, op(), problem, Table({&row_, 1})};
    }

    /// Nothing if the implementation cannot take the problem. Thinly filled tiles are no reason here.
    [[nodiscard]] std::optional<Plan> try_plan(const Problem& problem, const Context& context) const;
    [[nodiscard]] std::optional<Plan> try_plan(const Problem& problem) const {
        return try_plan(problem, shared_context(backend()));
    }

private:
    const Operator* op_ = GetParam().op;
    std::string recipe_;
    std::vector<int> variant_;
    Implementation row_;
};

}  // namespace saltern::test
