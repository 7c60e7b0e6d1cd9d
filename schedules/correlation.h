#pragma once

// A generator program links one back end's recipes, and the loop nests in common/ for a CPU or for a GPU.

#include <vector>

#include "generators/correlation/stages.h"
#include "runtime/problem/targets.h"
#include "schedules/named_recipe.h"

namespace saltern::correlation {

using schedules::NamedRecipe;

/// In order of preference. The last takes every problem.
std::vector<NamedRecipe> forward_recipes(const detail::TargetInfo& target);
std::vector<NamedRecipe> backward_recipes(const detail::TargetInfo& target);

/// What a schedule has to go on.
struct Setting {
    const detail::TargetInfo& target;
    Recipe recipe;
    Shape shape;
    Expr block_columns;  ///< The launcher's `Blocking`.
    Expr block_rows;
};

void schedule(ForwardStages& stages, const Setting& setting);
void schedule(BackwardStages& stages, const Setting& setting);

}  // namespace saltern::correlation
