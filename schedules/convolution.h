#pragma once

// A generator program links one back end's recipes, and the loop nests in common/ for a CPU or for a GPU.

#include <vector>

#include "generators/common/prefetch.h"
#include "generators/convolution/stages.h"
#include "runtime/problem/targets.h"
#include "schedules/named_recipe.h"

namespace saltern::convolution {

using schedules::NamedRecipe;

/// In order of preference. The last takes every problem.
std::vector<NamedRecipe> recipes(const detail::TargetInfo& target);

generators::Prefetches schedule(TiledStages& stages, const Tiling& tiling, const detail::TargetInfo& target);
void schedule(RowSumStages& stages, const detail::TargetInfo& target);
void schedule_fill(Func& zeros, const detail::TargetInfo& target);

}  // namespace saltern::convolution
