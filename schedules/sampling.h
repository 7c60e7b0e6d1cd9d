#pragma once

// cpu/sampling.cpp and gpu/sampling.cpp each define these.

#include "generators/lowering/prefetch.h"
#include "generators/sampling/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::sampling {

void schedule_fill(Func& output, const detail::TargetInfo& target);
void schedule(BlendStages& stages, const Tiles& tiles, const detail::TargetInfo& target);
void schedule(CompareStages& stages, const Tiles& tiles, const detail::TargetInfo& target);
void schedule(ScatterStages& stages, const Tiles& tiles, const detail::TargetInfo& target);
void schedule(GatherStages& stages, const Tiles& tiles, const detail::TargetInfo& target);
void schedule(BoundsStages& stages, const Tiles& tiles, const detail::TargetInfo& target);
generators::Prefetches schedule(PixelStages& stages, const Tiles& tiles, const detail::TargetInfo& target);

}  // namespace saltern::sampling
