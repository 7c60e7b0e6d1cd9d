#pragma once

// Halide's autoschedulers write C++ that finds stages by index, and for Li2018 does not compile. So Saltern
// saves their schedules as text of its own: Halide's directives, on stages by name. Generators read it as
// they run, so a tuning record can carry one, and nothing has to be compiled or searched for again.

#include <set>

#include "generators/lowering/stage_names.h"

namespace saltern::generators {

/// `autoscheduler` is a name and its parameters, as in "Adams2019 beam_size=8".
std::string autoschedule(Halide::Pipeline pipeline, const Halide::Target& target,
                         const std::string& autoscheduler);

/// The stages and loops that a saved schedule names.
struct ScheduleNames {
    std::set<std::string> stages;
    std::set<std::string> vars;
    std::set<std::string> rvars;
};

/// Throws if the schedule was made for another algorithm. Any other error starts with its line, as "line 7:
/// ".
ScheduleNames apply_schedule(const std::string& schedule, const Halide::Pipeline& pipeline);

/// A hash of the stages' definitions.
std::string fingerprint(const StageMap& stages);

}  // namespace saltern::generators
