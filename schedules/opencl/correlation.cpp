// These suit small GPUs too: on usual layers they need at most 128 threads, about 64 registers, and
// 16 KiB of local memory.

#include "schedules/gpu/correlation.h"

namespace saltern::correlation {

using enum Method;
using enum Metric;

Variants forward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // These tiles divide the 9 and the 7 or 21 displacements of the usual flow networks.
        {"flow-9",
         {.method = banded, .metric = product, .tile_u = 3, .tile_v = 9, .group_y = 4, .min_fill = 80}},
        {"flow-7",
         {.method = banded, .metric = product, .tile_u = 3, .tile_v = 7, .group_y = 4, .min_fill = 50}},
        // Stereo has one row of displacements.
        {"rows", {.method = banded, .metric = product, .tile_v = 8, .group_y = 4}},
        // Each displacement of a tile takes a plane of local memory.
        {"window", {.method = windowed, .metric = product, .tile_x = 2, .tile_v = 2, .group_y = 4}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_v = 2, .group_y = 4}},
        // This one has 64 threads and no local memory, which every device allows.
        {"general", {.method = direct, .tile_v = 4, .group_y = 2}},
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
          .tile_c = 4,
          .group_z = 4,
          .min_fill = 50}},
        {"flow-strided",
         {.method = banded, .metric = product, .pitch = 2, .tile_u = 3, .tile_c = 4, .group_z = 4}},
        // With one row of displacements, a band would be mostly the zero weights at its corners.
        {"rows", {.method = banded, .metric = product, .pitch = 1, .tile_c = 8, .group_y = 4}},
        {"window", {.method = windowed, .metric = product, .tile_c = 8, .group_y = 4}},
        // A difference also keeps the image's own pixels in registers.
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_c = 4, .group_y = 4}},
        // This one has 64 threads and no local memory, which every device allows.
        {"general", {.method = direct, .tile_c = 4, .group_y = 2}},
    };
}

void schedule(ForwardStages& stages, const Tiling& tiling) {
    schedule_for_gpu(stages, tiling);
}

void schedule(BackwardStages& stages, const Tiling& tiling) {
    schedule_for_gpu(stages, tiling);
}

}  // namespace saltern::correlation
