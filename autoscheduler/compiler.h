#pragma once

#include <memory>

#include "autoscheduler/files.h"
#include "autoscheduler/process.h"
#include "autoscheduler/target.h"
#include "runtime/problem/knob.h"
#include "saltern/problem.h"

namespace saltern::lab {

using detail::Knob;

class ScheduleFile;

/// Says how one problem's kernel is made. By default it has the ready-made library's recipe.
struct Schedule {
    std::string constants = "all";  ///< Which numbers are compiled in: all, all-but-extents or none.
    std::string recipe = {};
    std::string autoscheduler = {};  ///< An autoscheduler's name and parameters, given instead of a recipe.
    std::string source = {};         ///< The autoscheduler's saved schedule, which spares running it again.
    std::string calls = {};          ///< The arguments of a recipe's kernels that become constants.
    std::shared_ptr<const ScheduleFile> file = {};  ///< A user's own directives. No record holds these.

    [[nodiscard]] std::string label() const;
};

/// A recipe as the generator understands it.
struct Recipe {
    std::string text;  ///< In canonical form.
    int tile_sums;     ///< The registers that they fill, or 0 if the family does not say.
    std::vector<std::string> argument_kinds;  ///< For each kernel, as the generator's `kinds_of` gives them.
    std::vector<Knob> knobs;
};

/// The generator refused a schedule, crashed on it or ran out of time. Other errors are the machine's.
class ScheduleError : public Error {
public:
    ScheduleError(ErrorKind kind, const std::string& summary, std::string messages = {})
        : Error(kind, summary), messages_(std::make_shared<std::string>(std::move(messages))) {}

    /// For a user's file, all that the compiler or Halide said.
    [[nodiscard]] const std::string& messages() const { return *messages_; }

private:
    std::shared_ptr<const std::string> messages_;  // Shared, since copying an exception must not throw.
};

std::vector<std::string> autoschedulers_for(const Target& target);

/// Compiles one problem's kernels for one target, by running its family's generator.
class Compiler {
public:
    /// Brings the generator up to date with its source.
    Compiler(Problem problem, Target target);

    [[nodiscard]] const Problem& problem() const { return problem_; }
    [[nodiscard]] const Target& target() const { return target_; }
    [[nodiscard]] const Path& generator() const { return generator_; }

    /// Recipes to search from. The first is the ready-made library's choice.
    [[nodiscard]] std::vector<std::string> starting_recipes() const;

    /// Throws a `ScheduleError` if the recipe is invalid, or declines the problem.
    [[nodiscard]] Recipe describe(const std::string& recipe) const;

    /// The recipe with as many of the problem's numbers as can be constants, or with none.
    [[nodiscard]] Schedule schedule_of(const Recipe& recipe, const std::string& constants) const;

    /// The source files, within schedules/, of the main loop nests of the operator's methods.
    [[nodiscard]] std::vector<std::string> loop_nests(const std::string& recipe) const;

    /// C++ that schedules the definition plainly, or as the saved schedule does if there is one.
    [[nodiscard]] std::string definition_starter(const Schedule& saved) const;

    /// Writes an object file and its header, whose names extend `stem`, and fills in the schedule's source.
    /// Returns any warning.
    std::string generate(Schedule& schedule, const Path& stem, const Command& flags, double seconds) const;

    /// Generates the kernel into a cache and links it as a plug-in. Returns the plug-in's path.
    Path compile(Schedule& schedule, double seconds, const Command& flags = {}) const;

private:
    [[nodiscard]] Command problem_arguments() const;

    /// Throws a `ScheduleError` if the generator fails.
    [[nodiscard]] Outcome run_generator(const Schedule& schedule, const Command& arguments,
                                        double seconds = Limits().seconds) const;

    Problem problem_;
    Target target_;
    Path generator_;
};

}  // namespace saltern::lab
