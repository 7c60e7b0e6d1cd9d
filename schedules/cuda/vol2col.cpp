#include "schedules/gpu/vol2col.h"

namespace saltern::vol2col {

// A small block wastes few threads on a small plane.
Variant variant_for(const detail::TargetInfo& /*target*/) {
    return {.group_y = 4};
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const Task<Expr>& /*task*/,
                                const detail::TargetInfo& target) {
    schedule_for_gpu(stages, variant, target);
    return {};
}

}  // namespace saltern::vol2col
