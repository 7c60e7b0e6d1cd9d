#include "schedules/gpu/lrn.h"

namespace saltern::lrn {

// Each thread block has 256 threads, or fewer where 16 rows of one block of channels fall short of that.
// These sizes have not been tuned on hardware.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {
        // A window along one axis spares a thread three loops.
        {"planes", {.along = Along::y, .group_y = 8}},
        {"rows", {.along = Along::x, .group_y = 8}},
        {"blocks-16", {.along = Along::x, .block = 16, .group_y = 16}},
        {"blocks-8", {.along = Along::x, .block = 8, .group_y = 16}},
        {"general", {.group_y = 8}},
    };
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const PerAxis<Expr>& /*task*/,
                                const detail::TargetInfo& target) {
    schedule_for_gpu(stages, variant, target);
    return {};
}

}  // namespace saltern::lrn
