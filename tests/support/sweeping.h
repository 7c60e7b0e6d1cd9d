#pragma once

#include "tests/support/family_problems.h"
#include "tests/support/forced.h"

namespace saltern::test {

/// A test of one implementation on its family's problems.
class Sweeping : public Forced {
protected:
    [[nodiscard]] static const FamilyProblems& problems();

    /// The operator's problem for the family's keys, of which `more` replace those that it repeats.
    [[nodiscard]] Problem adapted(const std::string& keys, const std::string& more = "") const;

    /// An autoscheduled kernel takes one class, and of that only sizes that its tiles fit. So it is tested on
    /// the smallest of those, and on sizes around that.
    [[nodiscard]] std::vector<std::string> or_sizes_of_class(const std::vector<std::string>& keys) const;

    /// Plans for those of the problems that the implementation takes. It fails the test if those are too few.
    [[nodiscard]] std::vector<Plan> plans(const std::vector<std::string>& keys,
                                          const std::string& more = "") const {
        return plans(keys, shared_context(backend()), more);
    }
    [[nodiscard]] std::vector<Plan> plans(const std::vector<std::string>& keys, const Context& context,
                                          const std::string& more = "") const;

    [[nodiscard]] std::vector<Plan> random_plans(size_t count, std::mt19937& random, const Context& context,
                                                 DrawProblem* draw = problems().random) const;

private:
    /// The implementation must take about one in this many problems.
    [[nodiscard]] int classes() const;
    [[nodiscard]] static bool is_valid_and_small(const Problem& problem);
    [[nodiscard]] static Problem example();
    [[nodiscard]] static std::string keys_for(const Dims& shape);
    [[nodiscard]] bool takes(const Dims& shape) const;
    [[nodiscard]] const Dims& least_of_class() const;
};

double dot(const HostTensor& left, const HostTensor& right);

}  // namespace saltern::test
