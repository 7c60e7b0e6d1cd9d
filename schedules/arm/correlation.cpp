// NEON has 32 registers of four lanes.
// `./dev arm-loops` estimates how busy each tile keeps the multiply-add pipes.

#include "schedules/cpu/correlation.h"

namespace saltern::correlation {

using enum Method;
using enum Metric;

Variants forward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // These tiles divide the 9, 5 or 25, and 7 or 21 displacements of the usual flow networks.
        {"flow-9", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 9, .min_fill = 90}},
        {"flow-5", {.method = banded, .metric = product, .tile_u = 5, .tile_v = 5, .min_fill = 85}},
        {"flow-7", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 7, .min_fill = 55}},
        // Vectors are short, so the others take four along x.
        {"rows", {.method = banded, .metric = product, .tile_x = 4, .tile_v = 4}},
        {"window", {.method = windowed, .metric = product, .tile_x = 4, .tile_v = 4}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 4, .tile_v = 4}},
        // This one packs nothing, so it takes any stride and step.
        {"general", {.method = direct, .tile_v = 4}},
    };
}

Variants backward_variants(const detail::TargetInfo& /*target*/) {
    return {
        // Three rows by eight channels is the most that leaves registers for the loads.
        {"flow", {.method = banded, .metric = product, .pitch = 1, .tile_u = 3, .tile_c = 8, .min_fill = 50}},
        // This tile has fewer channels, since interleaving its stores takes more registers.
        {"flow-strided", {.method = banded, .metric = product, .pitch = 2, .tile_u = 3, .tile_c = 6}},
        // With one row of displacements, a band would be mostly the zero weights at its corners.
        {"rows", {.method = banded, .metric = product, .pitch = 1, .tile_x = 4, .tile_c = 4}},
        {"window", {.method = windowed, .metric = product, .tile_x = 4, .tile_c = 4}},
        // A difference also keeps the image's own pixels in registers.
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_c = 3}},
        // This one packs nothing, so it takes any stride and step.
        {"general", {.method = direct, .tile_c = 4}},
    };
}

// NEON has no masked loads, so the ends of packed rows stay peeled off.
void schedule(ForwardStages& stages, const Tiling& tiling) {
    schedule_for_cpu(stages, tiling);
}

void schedule(BackwardStages& stages, const Tiling& tiling) {
    schedule_for_cpu(stages, tiling);
}

}  // namespace saltern::correlation
