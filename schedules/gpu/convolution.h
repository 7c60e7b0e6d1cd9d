#pragma once

#include "schedules/convolution.h"

namespace saltern::convolution {

/// A task is a work-group, and each of its tiles is a warp. A thread computes every row of its tile, for
/// columns that lie a warp's width apart.
void schedule_for_gpu(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target);

}  // namespace saltern::convolution
