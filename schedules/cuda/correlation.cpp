#include "schedules/gpu/correlation.h"

namespace saltern::correlation {

using enum Method;
using enum Metric;

Variants forward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // A block has all 9 by 9 displacements, so it stages each row once.
        {"flow-9", {.method = by_quads, .tile_v = 9, .group_y = 4, .group_z = 9}},
        // A small image has too few pixels to fill the card, so threads share each sum's channels.
        {"flow-small", {.method = by_quads, .tile_v = 9, .tile_c = 8, .group_z = 3}},
        // This tile divides FlowNetC's 21 by 21.
        {"flow-7", {.method = by_quads, .tile_v = 7, .group_y = 4, .group_z = 7}},
        // Stereo has one row of displacements.
        {"rows", {.method = by_quads, .tile_v = 8, .group_y = 4, .group_v = 6}},
        // This one takes steps that are no multiple of the stride.
        {"band", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 7, .group_y = 8}},
        // Each displacement of a tile takes a plane of shared memory.
        {"window", {.method = windowed, .metric = product, .tile_x = 2, .tile_v = 2, .group_y = 8}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_v = 2, .group_y = 8}},
        // This one uses no shared memory, so it takes any stride and step.
        {"general", {.method = direct, .tile_v = 4, .group_y = 4}},
    };
}

Variants backward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // Eight threads with different channels share each quad's weights.
        {"flow-9", {.method = by_quads, .tile_v = 9, .tile_c = 4, .group_y = 4, .group_z = 8}},
        {"flow-7", {.method = by_quads, .tile_v = 7, .tile_c = 4, .group_y = 4, .group_z = 8}},
        // Stereo's groups have few channels.
        {"rows", {.method = by_quads, .tile_v = 8, .tile_c = 2, .group_y = 8, .group_z = 4}},
        // This one takes steps that are no multiple of the stride.
        {"band", {.method = banded, .metric = product, .tile_u = 3, .tile_c = 8, .group_z = 4}},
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
