#include "schedules/gpu/lrn.h"

namespace saltern::lrn {

// Each work-group has 64 threads, which every device allows. The driver compiles each kernel at its first
// use, so there are only those that some layout needs.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {
        {"blocks-16", {.along = Along::x, .block = 16, .tile_y = 2, .group_y = 4}},
        {"blocks-8", {.along = Along::x, .block = 8, .tile_y = 2, .group_y = 8}},
        {"general", {.tile_y = 2, .group_y = 2}},
    };
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const PerAxis<Expr>& /*task*/,
                                const detail::TargetInfo& target) {
    schedule_for_gpu(stages, variant, target);
    return {};
}

}  // namespace saltern::lrn
