// These suit small GPUs too: on usual layers they need at most 128 threads, and about 16 KiB of local memory.

#include "schedules/gpu/correlation.h"

namespace saltern::correlation {

using enum Method;
using enum Metric;

Variants forward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // This tile divides the 9 by 9 displacements of the usual flow networks.
        {"flow-9", {.method = by_quads, .tile_v = 9, .group_y = 4, .group_z = 3}},
        // Stereo has one row of displacements.
        {"rows", {.method = by_quads, .tile_v = 8, .group_y = 4, .group_v = 4}},
        // This one takes steps that are no multiple of the stride.
        {"band", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 7, .group_y = 4}},
        // Each displacement of a tile takes a plane of local memory.
        {"window", {.method = windowed, .metric = product, .tile_x = 2, .tile_v = 2, .group_y = 4}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_v = 2, .group_y = 4}},
        // This one has 64 threads and no local memory, which every device allows.
        {"general", {.method = direct, .tile_v = 4, .group_y = 2}},
    };
}

Variants backward_variants(const detail::TargetInfo& /*target*/) {
    return {
        {"flow-9", {.method = by_quads, .tile_v = 9, .tile_c = 2, .group_y = 2, .group_z = 8}},
        // This one takes steps that are no multiple of the stride.
        {"band", {.method = banded, .metric = product, .tile_u = 3, .tile_c = 4, .group_z = 4}},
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
