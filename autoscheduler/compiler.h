#pragma once

#include "autoscheduler/files.h"
#include "autoscheduler/process.h"
#include "autoscheduler/target.h"
#include "saltern/problem.h"

namespace saltern::lab {

/// Says how one problem's kernel is made. By default it has the ready-made library's recipe, with the
/// problem's sizes compiled in.
struct Schedule {
    std::string constants = "all";  ///< Which numbers are compiled in: all, all-but-extents or none.
    std::string recipe = {};
    std::string autoscheduler = {};  ///< An autoscheduler's name and parameters, given instead of a recipe.
    std::string source = {};         ///< The autoscheduler's saved schedule, which spares running it again.

    [[nodiscard]] std::string label() const { return autoscheduler.empty() ? recipe : autoscheduler; }
};

struct Knob {
    std::string name;
    int fallback = 0;
    int min = 0;
    int max = 0;
};

struct StartingPoint {
    std::string recipe;
    std::vector<Knob> knobs;

    [[nodiscard]] int value(const Knob& knob) const;
};

/// The generator refused a schedule, crashed on it or ran out of time. Other errors are the machine's.
class ScheduleError : public Error {
public:
    using Error::Error;
};

std::vector<std::string> autoschedulers_for(const Target& target);

/// Compiles one problem's kernels for one target, by running its family's generator.
class Compiler {
public:
    /// Brings the generator up to date with its source.
    Compiler(Problem problem, Target target);

    [[nodiscard]] const Problem& problem() const { return problem_; }
    [[nodiscard]] const Target& target() const { return target_; }

    /// Recipes to search from. The first is the ready-made library's choice.
    [[nodiscard]] std::vector<StartingPoint> starting_points() const;

    /// Writes an object file and its header, whose names extend `stem`, and fills in the schedule's source.
    /// Returns any warning.
    std::string generate(Schedule& schedule, const Path& stem, const Command& flags, double seconds) const;

    /// Generates the kernel into a cache and links it as a plug-in. Returns the plug-in's path.
    Path compile(Schedule& schedule, double seconds, const Command& flags = {}) const;

private:
    [[nodiscard]] Command generator_command() const;

    Problem problem_;
    Target target_;
    Path generator_;
};

}  // namespace saltern::lab
