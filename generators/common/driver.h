#pragma once

// This is the main program of every generator, and its interface to a family. family_main.h implements that
// interface for a family of operators.

#include "generators/common/object_file.h"
#include "runtime/problem/knob.h"
#include "saltern/problem.h"

namespace saltern::generators {

using detail::TargetInfo;

/// Which of a problem's numbers are compiled in.
enum class Constants {
    all,
    all_but_extents,  ///< The kernel takes the problem's class. Only a definition can.
    none,             ///< None are, as in the ready-made library.
};

/// A request for one problem's kernels.
struct Job {
    Problem problem;
    std::string pass;
    const TargetInfo* target;
    Constants constants = Constants::all;
};

/// The ready-made library's implementations of a pass, in order of preference.
using ReadyMadeRows =
    std::function<std::vector<RowSource>(const std::string& pass, const TargetInfo& target)>;

/// Makes the rows for one problem, which only the generator of a family of operators can do.
class ProblemRows {
public:
    virtual ~ProblemRows() = default;

    /// An empty recipe stands for the ready-made library's choice.
    [[nodiscard]] virtual RowSource method_row(const Job& job, const std::string& recipe) const = 0;

    /// The row has no schedule yet.
    [[nodiscard]] virtual RowSource definition_row(const Job& job) const = 0;

    /// Whether the job's `definition_row` would take that problem too.
    [[nodiscard]] virtual bool definition_takes(const Job& job, const Problem& other) const = 0;

    /// The first is the ready-made library's choice.
    [[nodiscard]] virtual std::vector<std::string> starting_recipes(const Job& job) const = 0;

    /// The knobs that are worth turning in that row of a method.
    [[nodiscard]] virtual std::vector<detail::Knob> knobs(const Job& job, const RowSource& row) const = 0;

    [[nodiscard]] virtual std::vector<std::string_view> loop_nests(const Job& job,
                                                                   const std::string& recipe) const = 0;
};

/// `problems` is null for kernels that are not an operator's.
int run_generator(int argc, char** argv, const ReadyMadeRows& ready_made,
                  const ProblemRows* problems = nullptr);

}  // namespace saltern::generators
