#pragma once

// The algorithms of the kernels in runtime/sampling/contract.h.

#include "generators/common/kernel_generator.h"
#include "generators/sampling/stages.h"

namespace saltern::sampling {

using generators::InGenerator;

/// If it `overshoots`, a tile may have sums past the last channel.
BlendStages blend(const BlendArguments<InGenerator>& arguments, const Size<Expr>& window, bool overshoots);

/// Sums the channels in that many interleaved parts.
CompareStages compare(const CompareArguments<InGenerator>& arguments, const Size<Expr>& window, int lanes);

ScatterStages scatter(const ScatterArguments<InGenerator>& arguments, const Size<Expr>& window);
GatherStages gather(const GatherArguments<InGenerator>& arguments, const Size<Expr>& window);
BoundsStages bounds(const BoundsArguments<InGenerator>& arguments);

}  // namespace saltern::sampling
