#pragma once

#include "schedules/correlation.h"

namespace saltern::correlation {

/// A work-group is a block of the output, and stages that block's rows in local memory.
void schedule_for_gpu(ForwardStages& stages, const Tiling& tiling);
void schedule_for_gpu(BackwardStages& stages, const Tiling& tiling);

}  // namespace saltern::correlation
