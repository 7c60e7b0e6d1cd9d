#pragma once

// Runs the generators that belong to this program.

#include "autoscheduler/files.h"
#include "autoscheduler/process.h"
#include "autoscheduler/target.h"
#include "saltern/problem.h"

namespace saltern::lab {

/// How one problem's kernel is made. As it stands, the ready-made library's recipe with the sizes compiled
/// in.
struct Schedule {
    std::string constants = "all";  ///< Which numbers are compiled in: all, all-but-extents or none.
    std::string recipe = {};
    std::string autoscheduler = {};  ///< Instead of a recipe: a name and its parameters.
    std::string source = {};         ///< What the autoscheduler found. With this it need not run again.

    [[nodiscard]] std::string label() const { return autoscheduler.empty() ? recipe : autoscheduler; }
};

struct Knob {
    std::string name;
    int fallback = 0;
    int min = 0;
    int max = 0;
};

struct Start {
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

class Workshop {
public:
    /// Brings the generator up to date with its source.
    Workshop(Problem problem, Target target);

    [[nodiscard]] const Problem& problem() const { return problem_; }
    [[nodiscard]] const Target& target() const { return target_; }

    /// Recipes to search from. The first is the ready-made library's choice.
    [[nodiscard]] std::vector<Start> starts() const;

    /// Writes the files of a unit, whose path they extend, and fills in the schedule's source. Returns any
    /// warning.
    std::string generate(Schedule& schedule, const Path& unit, const Command& flags, double seconds) const;

    /// The same into a cache, and linked as a plug-in, whose path is returned.
    Path compile(Schedule& schedule, double seconds, const Command& flags = {}) const;

private:
    [[nodiscard]] Command generator_command() const;

    Problem problem_;
    Target target_;
    Path generator_;
};

}  // namespace saltern::lab
