#pragma once

#include "schedules/correlation.h"

namespace saltern::correlation {

/// A task is a block of the output. It packs the block's zero-padded rows just before it uses them, so they
/// are still in the level-2 cache. Both return the stages that are packed.
std::vector<Func> schedule_for_cpu(ForwardStages& stages, const Tiling& tiling);
std::vector<Func> schedule_for_cpu(BackwardStages& stages, const Tiling& tiling);

/// Schedules such a stage: rows of `width` lattice points, stored as (x, c, y). Their ends are peeled off.
Func pack_rows(Func packed, const Expr& width, const Tiling& tiling);

}  // namespace saltern::correlation
