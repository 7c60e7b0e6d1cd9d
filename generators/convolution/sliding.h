#pragma once

// The kernel that runtime/convolution/sliding.h describes.

#include "generators/common/kernel_generator.h"
#include "generators/convolution/stages.h"

namespace saltern::convolution {

SlidingStages sliding(const SlidingArguments<generators::InGenerator>& arguments, const SlidingWindow& window,
                      const detail::TargetInfo& target);

}  // namespace saltern::convolution
