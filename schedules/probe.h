#pragma once

#include "generators/probe/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::probe {

/// The probe has no knobs, so all CPUs share one schedule, and all GPUs another.
void schedule(Stages& stages, const detail::TargetInfo& target);

}  // namespace saltern::probe
