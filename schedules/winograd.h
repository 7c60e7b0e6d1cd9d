#pragma once

// The transforms' loop nests, in common/, for a CPU or for a GPU. The product takes convolution's recipes.

#include "generators/winograd/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::winograd {

/// A GPU's work-group is `group_y` warps.
void schedule(Transform& stages, const detail::TargetInfo& target, int group_y);
void schedule(OutputStages& stages, const detail::TargetInfo& target, int group_y);

}  // namespace saltern::winograd
