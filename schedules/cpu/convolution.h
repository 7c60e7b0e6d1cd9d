#pragma once

#include "schedules/convolution.h"

namespace saltern::convolution {

/// Tasks run in parallel. In each, the innermost loop is over the terms, with a tile's sums in registers.
void schedule_for_cpu(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target);

/// Fetches the next tile's part of the target, and the next task's panel of weights.
generators::Prefetches prefetch_next(const SweepStages& stages, const Tiling& tiling);

}  // namespace saltern::convolution
