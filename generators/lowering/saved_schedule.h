#pragma once

// Halide's autoschedulers write C++ that finds stages by index, and for Li2018 does not compile. So Saltern
// saves their schedules as text of its own: Halide's directives, on stages by name. Generators read it as
// they run, so a tuning record can carry one, and nothing has to be compiled or searched for again.

#include <Halide.h>

#include <map>
#include <string>

namespace saltern::generators {

/// `autoscheduler` is a name and its parameters, as in "Adams2019 beam_size=8".
std::string autoschedule(Halide::Pipeline pipeline, const Halide::Target& target,
                         const std::string& autoscheduler);

/// Throws if the schedule was made for another algorithm.
void apply_schedule(const std::string& schedule, const Halide::Pipeline& pipeline);

// The schedule writer and reader share what follows.

using StageMap = std::map<std::string, Halide::Func>;

/// Strips the suffixes that Halide adds to keep names unique within a process.
std::string plain_name(const std::string& name);

/// A loop's own name, without those of the loops that it was split from.
std::string loop_name(const std::string& name);

StageMap stages_of(const Halide::Pipeline& pipeline);

/// A hash of the stages' definitions.
std::string fingerprint(const StageMap& stages);

}  // namespace saltern::generators
