#pragma once

#include "generators/glue/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::glue {

// These kernels have no knobs, so all CPUs share their schedules. Their launchers share the work among
// threads.
void schedule(CombineStages& stages, const detail::TargetInfo& target);
void schedule(ResampleStages& stages, const detail::TargetInfo& target);

}  // namespace saltern::glue
