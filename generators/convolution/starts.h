#pragma once

#include "generators/common/family.h"
#include "runtime/convolution/recipe.h"
#include "runtime/convolution/sweep.h"

namespace saltern::convolution {

/// The ready-made library's choice for the problem, then its other tiles and forms.
std::vector<generators::Start> starts(const Problem& problem, const detail::TargetInfo& target);
std::vector<generators::Start> starts_for(const Spec& spec, const detail::TargetInfo& target);

/// Throws if the recipe declines the problem, or is not worth compiling.
void check_feasible(const Recipe& recipe, const std::string& objection, const generators::Commission& asked);

/// Much like the sweeps of the problem's direct method, for an autoscheduler's estimates. Its groups' steps
/// are the tensors' lengths.
Sweep typical_sweep(const Spec& spec);

}  // namespace saltern::convolution
