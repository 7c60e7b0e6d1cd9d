#pragma once

// The bias's gradient.

#include "runtime/convolution/kernels.h"

namespace saltern::convolution {

/// Sums an image over its pixels, in a fixed order, and applies the problem's scale.
void sum_channels(const Kernels& kernels, const ConstView& image, const View& result);

/// Returns a bound on the scratch that `sum_channels` needs, in elements.
int64_t channel_sums_scratch(const SweepSetup& setup);

}  // namespace saltern::convolution
