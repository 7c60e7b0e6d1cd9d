#include "schedules/gpu/lrn.h"

namespace saltern::lrn {

Variants variants(const detail::TargetInfo& /*target*/) {
    return {
        // The usual window is compiled in, which lets a gradient keep its terms in shared memory.
        {"planes-5", {.along = Along::y, .size = 5, .tile_y = 8, .group_y = 4}},
        {"rows-5", {.along = Along::x, .size = 5, .tile_y = 8, .group_y = 4}},
        // A window along one axis spares a thread three loops.
        {"planes", {.along = Along::y, .tile_y = 8, .group_y = 4}},
        {"rows", {.along = Along::x, .tile_y = 8, .group_y = 4}},
        {"blocks-16", {.along = Along::x, .block = 16, .tile_y = 4, .group_y = 16}},
        {"blocks-8", {.along = Along::x, .block = 8, .tile_y = 4, .group_y = 16}},
        {"general", {.tile_y = 4, .group_y = 4}},
    };
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const PerAxis<Expr>& /*task*/,
                                const detail::TargetInfo& target) {
    schedule_for_gpu(stages, variant, target);
    return {};
}

}  // namespace saltern::lrn
