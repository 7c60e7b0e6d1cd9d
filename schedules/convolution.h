#pragma once

// A generator program links one target's convolution.cpp, and the loop nests for a CPU or for a GPU.

#include "generators/convolution/stages.h"
#include "generators/lowering/prefetch.h"

namespace saltern::convolution {

using Variants = std::vector<detail::NamedVariant<Variant>>;

// Each target defines these three.

/// The sweep's tiles, in order of preference. The last takes every problem.
Variants variants(const detail::TargetInfo& target);

generators::Prefetches schedule(SweepStages& stages, const Tiling& tiling, const detail::TargetInfo& target);

namespace winograd {

Variant transform_variant(int tile, const detail::TargetInfo& target);

}  // namespace winograd

// The other kernels have no register tile, so all CPUs share their schedules, and so do all GPUs.

void schedule(RowSumStages& stages, const detail::TargetInfo& target);
void schedule(ActivateStages& stages, const detail::TargetInfo& target);
generators::Prefetches schedule(SlidingStages& stages, const SlidingWindow& window,
                                const detail::TargetInfo& target);
void schedule_fill(Func& zeros, const detail::TargetInfo& target);

namespace grid {

void schedule(ProductStages& stages, const detail::TargetInfo& target);
void schedule(JoinStages& stages);
void schedule(winograd::ToPointsStages& stages);
void schedule(winograd::FromPointsStages& stages);

}  // namespace grid

namespace winograd {

/// `next_tile` names the image, and how far apart its tiles are.
generators::Prefetches schedule(InputStages& stages, const generators::Prefetch& next_tile,
                                const Variant& variant, const detail::TargetInfo& target);
generators::Prefetches schedule(OutputStages& stages, const Variant& variant,
                                const detail::TargetInfo& target);

}  // namespace winograd

}  // namespace saltern::convolution
