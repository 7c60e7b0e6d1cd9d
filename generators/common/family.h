#pragma once

// What an operator family gives to the main program of its generators.

#include <Halide.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"
#include "saltern/problem.h"

namespace saltern::generators {

using detail::TargetInfo;
using GeneratorPtr = std::unique_ptr<Halide::Internal::AbstractGenerator>;
using MakeGenerator = std::function<GeneratorPtr(const Halide::GeneratorContext&)>;

/// An implementation that is yet to be compiled.
struct Blueprint {
    std::string name;
    std::string pass;
    std::string recipe = {};
    std::string problem = {};
    std::string like = {};
    std::vector<MakeGenerator> kernels;
    /// Follow `kernels` in the row. They are the same in all of a unit's rows, and compiled once.
    std::vector<MakeGenerator> helpers = {};
    std::string schedule = {};  ///< A saved schedule for the first kernel, if it has none of its own.
};

/// Which of a problem's numbers are compiled in.
enum class Constants {
    all,
    all_but_extents,  ///< The kernel takes the problem's class.
    none,             ///< As in the ready-made library.
};

/// Somewhere for a search to start, and where it may go from there.
struct Start {
    std::string recipe;
    std::vector<detail::IntegerKey> knobs;
};

using Starts = std::vector<Start> (*)(const Problem& problem, const TargetInfo& target);

/// A kernel for one problem.
struct Commission {
    Problem problem;
    const TargetInfo* target;
    Constants constants = Constants::all;
    std::string recipe = {};                ///< Empty for the ready-made library's choice.
    bool autoscheduled = false;             ///< Then the kernel has estimates in place of a schedule.
    std::optional<Problem> must_take = {};  ///< Refuse unless the kernel is fit for this problem too.

    [[nodiscard]] bool for_class() const { return constants == Constants::all_but_extents; }

    /// Whether the kernel is to be as the ready-made library's, with none of the problem compiled in.
    [[nodiscard]] bool general() const { return constants == Constants::none && !autoscheduled; }

    /// Throws if the recipe has an objection to the problem, or a method that only autoschedulers take.
    void check_feasible(const std::string& objection, bool direct) const {
        if (!objection.empty()) {
            detail::fail(ErrorKind::unsupported, "no kernel for ", target->name, " takes '", problem.text(),
                         "': ", objection);
        }
        if (direct && !autoscheduled) {
            detail::refuse("method=direct has no schedule but an autoscheduler's");
        }
    }

    /// Autoschedulers get the definition as it stands.
    [[nodiscard]] std::string recipe_or(Starts starts) const {
        if (autoscheduled) {
            return "direct";
        }
        return recipe.empty() ? starts(problem, *target).front().recipe : recipe;
    }

    /// Of `problem` and `must_take`, in canonical form.
    void check_takes(const Problem& own, const Problem& wanted, bool of_class) const {
        if (for_class() ? !of_class : wanted.text() != own.text()) {
            detail::refuse("the saved schedule is for '", own.text(), "', not '", wanted.text(),
                           "'; name an autoscheduler instead");
        }
    }

    /// The row, with its name and what it takes.
    [[nodiscard]] Blueprint labelled(Blueprint row, const Problem& canonical) const {
        row.name = for_class() ? "auto" : "fixed";
        (for_class() ? row.like : row.problem) = canonical.text();
        return row;
    }
};

struct Family {
    /// The ready-made library's implementations of a pass, in order of preference.
    std::vector<Blueprint> (*stock)(const std::string& pass, const TargetInfo& target);
    /// These two are null for kernels that are not an operator's.
    Blueprint (*commission)(const Commission& commission) = nullptr;
    /// The first is the ready-made library's choice.
    Starts starts = nullptr;
};

/// Refuses a tile that is not worth compiling.
inline void check_tile(int sums, const TargetInfo& target) {
    if (sums > 2 * target.registers) {
        detail::refuse("a tile of ", sums, " sums is more than twice the ", target.registers,
                       " registers of ", target.name);
    }
}

/// A generator class whose public member `request` says what to build.
template <typename Generator, typename Request>
MakeGenerator generator_for(const Request& request) {
    return [request](const Halide::GeneratorContext& context) -> GeneratorPtr {
        auto generator = Generator::create(context, "saltern", "saltern");
        generator->request = request;
        return generator;
    };
}

/// The main program of every generator.
int generate(int argc, char** argv, const Family& family);

}  // namespace saltern::generators
