#pragma once

// The bias's gradient.

#include "runtime/convolution/toolbox.h"

namespace saltern::convolution {

/// Sums an image over its pixels, in a fixed order, and applies the problem's scale.
void sum_channels(const Toolbox& tools, const Setting& setting, const ConstView& image, const View& result);

/// A bound, in elements.
int64_t channel_sums_scratch(const Setting& setting);

}  // namespace saltern::convolution
