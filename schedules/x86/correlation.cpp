// Each cycle can issue one unaligned load of a whole cache line, but two multiply-adds. So a tile needs more
// than two multiply-adds for each shifted load, and `tile_u` is that ratio.

#include "schedules/cpu/correlation.h"

#include "schedules/directives.h"

namespace saltern::correlation {
namespace {

/// Rows are short, so with AVX it costs less to mask their loads than to peel off their ends.
void mask_dense_rows(const std::vector<Func>& packed_stages, const Tiling& tiling) {
    for (const Func& packed : packed_stages) {
        if (auto dense = schedules::specialize_on(packed, tiling.shape.x.pitch == 1);
            dense && tiling.target.isa != Isa::baseline) {
            dense->never_partition(packed.args()[0]);
        }
    }
}

}  // namespace

using enum Method;
using enum Metric;

Variants forward_variants(const detail::TargetInfo& target) {
    if (target.isa == Isa::avx512) {
        return {
            // These tiles divide the 9, 5 or 25, and 7 or 21 displacements of the usual flow networks.
            {"flow-9", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 9, .min_fill = 90}},
            {"flow-5", {.method = banded, .metric = product, .tile_u = 5, .tile_v = 5, .min_fill = 85}},
            {"flow-7", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 7, .min_fill = 55}},
            // Stereo has one row of displacements, so its tile grows along x.
            {"rows", {.method = banded, .metric = product, .tile_x = 2, .tile_v = 8}},
            // A window's costs are summed by whole vectors, so wide tiles pay.
            {"window", {.method = windowed, .metric = product, .tile_x = 4, .tile_v = 4}},
            {"difference", {.method = windowed, .metric = difference, .tile_x = 4, .tile_v = 4}},
            // This one packs nothing, so it takes any stride and step.
            {"general", {.method = direct, .tile_v = 4}},
        };
    }
    // Sixteen registers hold no more than these.
    return {
        {"flow", {.method = banded, .metric = product, .tile_u = 3, .tile_v = 3, .min_fill = 60}},
        {"rows", {.method = banded, .metric = product, .tile_x = 2, .tile_v = 4}},
        {"window", {.method = windowed, .metric = product, .tile_x = 4, .tile_v = 2}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 4, .tile_v = 2}},
        {"general", {.method = direct, .tile_v = 4}},
    };
}

Variants backward_variants(const detail::TargetInfo& target) {
    if (target.isa == Isa::avx512) {
        return {
            // With the pitch compiled in, spreading the lattice over the pixels is a
            // single interleaved store.
            {"flow",
             {.method = banded, .metric = product, .pitch = 1, .tile_u = 3, .tile_c = 8, .min_fill = 50}},
            // This one is for a stride of 2 between outputs.
            {"flow-strided", {.method = banded, .metric = product, .pitch = 2, .tile_u = 3, .tile_c = 8}},
            // With one row of displacements, a band would be mostly the zero weights at its corners.
            {"rows", {.method = banded, .metric = product, .pitch = 1, .tile_x = 2, .tile_c = 8}},
            // A window's weights are summed once for a tile of channels.
            {"window", {.method = windowed, .metric = product, .tile_x = 4, .tile_c = 4}},
            // A difference also keeps the image's own pixels in registers.
            {"difference", {.method = windowed, .metric = difference, .tile_x = 4, .tile_c = 3}},
            // This one packs nothing, so it takes any stride and step.
            {"general", {.method = direct, .tile_c = 4}},
        };
    }
    // These are the AVX-512 variants, cut down to sixteen registers.
    return {
        {"flow", {.method = banded, .metric = product, .pitch = 1, .tile_u = 2, .tile_c = 5, .min_fill = 55}},
        {"flow-strided", {.method = banded, .metric = product, .pitch = 2, .tile_u = 2, .tile_c = 5}},
        {"rows", {.method = banded, .metric = product, .pitch = 1, .tile_x = 2, .tile_c = 4}},
        {"window", {.method = windowed, .metric = product, .tile_x = 2, .tile_c = 4}},
        {"difference", {.method = windowed, .metric = difference, .tile_x = 2, .tile_c = 3}},
        {"general", {.method = direct, .tile_c = 4}},
    };
}

void schedule(ForwardStages& stages, const Tiling& tiling) {
    mask_dense_rows(schedule_for_cpu(stages, tiling), tiling);
}

void schedule(BackwardStages& stages, const Tiling& tiling) {
    mask_dense_rows(schedule_for_cpu(stages, tiling), tiling);
}

}  // namespace saltern::correlation
