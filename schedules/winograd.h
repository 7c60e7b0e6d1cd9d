#pragma once

// The transforms' loop nests, in common/, for a CPU or for a GPU. The product takes convolution's recipes.

#include "generators/common/prefetch.h"
#include "generators/winograd/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::winograd {

/// A GPU's work-group is `group_y` warps.
generators::Prefetches schedule(Transform& stages, const Halide::ImageParam& source,
                                const detail::TargetInfo& target, int group_y);
generators::Prefetches schedule(OutputStages& stages, const Halide::ImageParam& source,
                                const detail::TargetInfo& target, int group_y);

}  // namespace saltern::winograd
