#pragma once

#include "generators/lowering/prefetch.h"
#include "generators/repack/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::repack {

/// Repacking has no knobs, so all CPUs share one schedule, and all GPUs another.
generators::Prefetches schedule(Stages& stages, const Halide::OutputImageParam& source,
                                const detail::TargetInfo& target);

}  // namespace saltern::repack
