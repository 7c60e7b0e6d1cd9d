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

/// Each implementation of each operator whose pass starts with `family`.
std::vector<Subject> subjects_of(std::string_view family);

/// Of those, the forward passes that take any activation. An autoscheduled class has none.
std::vector<Subject> activating_subjects_of(std::string_view family);

std::string subject_name(const testing::TestParamInfo<Subject>& info);

/// A test of one implementation, which fails unless that implementation's own kernel was called.
class Forced : public testing::TestWithParam<Subject> {
protected:
    void SetUp() override;
    void TearDown() override;

    [[nodiscard]] static Backend backend() { return GetParam().row.backend; }

    /// For one that only the launcher reads.
    void set_knob(std::string_view name, std::string_view value);

    /// Nothing if the implementation cannot take the problem. Thinly filled tiles are no reason here.
    [[nodiscard]] std::optional<Plan> try_plan(const Problem& problem, const Context& context) const;
    [[nodiscard]] std::optional<Plan> try_plan(const Problem& problem) const {
        return try_plan(problem, shared_context(backend()));
    }

private:
    std::string recipe_;
    std::vector<Kernel> kernels_;
    Implementation row_;
};

}  // namespace saltern::test
