#pragma once

#include "autoscheduler/files.h"
#include "autoscheduler/process.h"
#include "autoscheduler/target.h"
#include "saltern/problem.h"

namespace saltern::lab {

struct Score {
    std::string fault = {};  ///< Why it has no time.
    double ms = 0;           ///< The least.
    double speedup = 0;      ///< Over the shipped kernel: the median, over turns taken side by side.
};

struct Measurement {
    std::string machine = {};
    std::string shipped = {};  ///< The ready-made library's choice.
    double shipped_ms = 0;
    std::vector<Score> scores = {};
};

/// Checks and times plug-ins in a child process, `saltern measure`, so that a crash or a hang costs only
/// them.
struct Bench {
    Command program = {this_program()};  ///< With any runner before it.
    int threads = 0;
    int device = 0;
    Limits limits = {.seconds = 120};

    /// Each takes turns with the shipped kernel for about `seconds` in all.
    [[nodiscard]] Measurement measure(const Problem& problem, const Target& target,
                                      const std::vector<Path>& plugins, double seconds) const;

    /// The child's command, up to its plug-ins.
    [[nodiscard]] Command command(const Problem& problem, const Target& target, double seconds) const;
};

/// What the child prints.
std::string to_text(const Measurement& measurement);

}  // namespace saltern::lab
