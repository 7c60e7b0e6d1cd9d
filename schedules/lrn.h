#pragma once

// A generator program links the recipes and the loop nest in common/ for a CPU or for a GPU.

#include "generators/common/prefetch.h"
#include "generators/lrn/stages.h"
#include "schedules/named_recipe.h"

namespace saltern::lrn {

using schedules::NamedRecipe;

/// In order of preference.
std::vector<NamedRecipe> recipes(const detail::TargetInfo& target);

/// Whether each recipe also has a kernel for bf16. Otherwise that goes through copies, as f16 always does.
bool takes_bf16(const detail::TargetInfo& target);

/// `task` is what a CPU's task covers.
generators::Prefetches schedule(Stages& stages, const Recipe& recipe, const PerAxis& task,
                                const detail::TargetInfo& target);

}  // namespace saltern::lrn
