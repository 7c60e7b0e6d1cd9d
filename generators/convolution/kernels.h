#pragma once

// The kernels that `KernelIndex` lists. Given a problem, they compile in its activation.

#include "generators/common/family.h"
#include "runtime/convolution/recipe.h"

namespace saltern::convolution {

using generators::MakeGenerator;
using generators::TargetInfo;

MakeGenerator sweep_generator(const TargetInfo& target, const Recipe& recipe,
                              const std::optional<Spec>& problem);
MakeGenerator fill_generator(const TargetInfo& target);
MakeGenerator row_sums_generator(const TargetInfo& target);
MakeGenerator overlap_generator(const TargetInfo& target, const Recipe& recipe,
                                const std::optional<Spec>& problem);

}  // namespace saltern::convolution
