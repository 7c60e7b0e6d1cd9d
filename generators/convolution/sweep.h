#pragma once

// The product kernel that every method shares. runtime/convolution/sweep.h says what it computes.

#include "generators/common/kernel_generator.h"
#include "generators/convolution/stages.h"

namespace saltern::convolution {

SweepStages tiled_sweep(const SweepArguments<generators::InGenerator>& arguments, const Tiling& tiling);

/// This kernel sums rows, which gives the bias's gradient.
RowSumStages row_sums(const RowSumArguments<generators::InGenerator>& arguments);

}  // namespace saltern::convolution
