#pragma once

// Which recipes are worth compiling for a problem.

#include "generators/common/family.h"
#include "runtime/correlation/recipe.h"

namespace saltern::correlation {

/// The ready-made library's choice, then tiles cut to fit the problem, then the library's other recipes.
std::vector<generators::Start> starts(const Problem& problem, const detail::TargetInfo& target);

/// Throws if the recipe cannot take the problem, or its tile is far beyond the registers.
void check_feasible(const Recipe& recipe, const Spec& spec, const detail::TargetInfo& target);

}  // namespace saltern::correlation
