// A multiprocessor reads one word of shared memory for every four multiply-adds that it could do, so tiles
// are as large as 128 registers allow while a layer of batch 1 still fills the card. These sizes have not
// been tuned on hardware.

#include "schedules/gpu/correlation.h"

namespace saltern::correlation {

using enum Method;
using enum Metric;

Variants forward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // A block has all 9 by 9 displacements, so it stages each row once.
        {"flow-9",
         {.method = banded,
          .metric = product,
          .tile_u = 3,
          .tile_v = 9,
          .group_y = 4,
          .group_z = 3,
          .min_fill = 80}},
        // This tile divides FlowNetC's 21 by 21.
        {"flow-7",
         {.method = banded, .metric = product, .tile_u = 7, .tile_v = 7, .group_y = 8, .min_fill = 50}},
        // Stereo has one row of displacements, so its tile grows along x.
        {"rows", {.method = banded, .metric = product, .tile_x = 2, .tile_v = 8, .group_y = 8}},
        // Each displacement of a tile takes a plane of shared memory.
        {"window", {.method = windowed, .metric = product, .tile_x = 2, .tile_v = 2, .group_y = 8}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_v = 2, .group_y = 8}},
        // This one uses no shared memory, so it takes any stride and step.
        {"general", {.method = direct, .tile_v = 4, .group_y = 4}},
    };
}

Variants backward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // Four warps with different channels share one tile's weights.
        {"flow",
         {.method = banded,
          .metric = product,
          .pitch = 1,
          .tile_u = 3,
          .tile_c = 8,
          .group_z = 4,
          .min_fill = 50}},
        {"flow-strided",
         {.method = banded, .metric = product, .pitch = 2, .tile_u = 3, .tile_c = 8, .group_z = 4}},
        // With one row of displacements, a band would be mostly the zero weights at its corners.
        {"rows", {.method = banded, .metric = product, .pitch = 1, .tile_c = 8, .group_y = 8}},
        {"window", {.method = windowed, .metric = product, .tile_c = 8, .group_y = 8}},
        // A difference also keeps the image's own pixels in registers.
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_c = 4, .group_y = 8}},
        // This one uses no shared memory, so it takes any stride and step.
        {"general", {.method = direct, .tile_c = 4, .group_y = 4}},
    };
}

void schedule(ForwardStages& stages, const Tiling& tiling) {
    schedule_for_gpu(stages, tiling);
}

void schedule(BackwardStages& stages, const Tiling& tiling) {
    schedule_for_gpu(stages, tiling);
}

}  // namespace saltern::correlation
