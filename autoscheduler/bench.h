#pragma once

#include "autoscheduler/files.h"
#include "autoscheduler/process.h"
#include "autoscheduler/target.h"
#include "saltern/problem.h"

namespace saltern::lab {

struct Score {
    std::string fault = {};  ///< Why the candidate could not be timed, or empty.
    double ms = 0;           ///< The least time of any run.
    double speedup = 0;      ///< The median speed-up over the shipped kernel, timed in alternating turns.
};

struct Measurement {
    std::string machine = {};
    std::string shipped = {};  ///< The ready-made library's choice.
    double shipped_ms = 0;
    /// The least time that this machine's arithmetic and memory allow. It is only measured without plug-ins.
    double roofline_ms = 0;
    std::vector<Score> scores = {};
};

/// Checks and times plug-ins in a child process, `saltern measure`, so that a crash or a hang cannot
/// take this process down.
struct Bench {
    Command program = {this_program()};  ///< The program, preceded by any runner such as an emulator.
    int threads = 0;
    int device = 0;
    Limits limits = {.seconds = 120};
    bool guards = false;  ///< Whether to check that a plug-in stays inside its tensors, which takes longer.

    /// The plug-ins take turns with the shipped kernel for about `seconds` in all.
    [[nodiscard]] Measurement measure(const Problem& problem, const Target& target,
                                      const std::vector<Path>& plugins, double seconds) const;

    /// Returns the child's command line, without the plug-ins.
    [[nodiscard]] Command command(const Problem& problem, const Target& target, double seconds) const;
};

/// Formats a measurement as the child prints it.
std::string to_text(const Measurement& measurement);

}  // namespace saltern::lab
