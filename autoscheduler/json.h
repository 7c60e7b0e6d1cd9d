#pragma once

// The lab's structures as JSON. Records are stored in this form, so a new field must be optional in
// `Record::read`, and any other change needs a new format version.

#include <nlohmann/json.hpp>

#include "autoscheduler/record.h"

namespace saltern::lab {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, constants, recipe, autoscheduler, source, calls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Score, fault, ms, speedup)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, machine, shipped, shipped_ms, roofline_ms, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, schedule, score, seconds, plugin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, name, problem, target, machine, versions, schedule, ms, shipped_ms,
                                   speedup, seconds, candidates, roofline_ms)

}  // namespace saltern::lab
