#include "schedules/gpu/vol2col.h"

namespace saltern::vol2col {

// Blocks of 256 threads keep enough accesses in flight to hide memory's latency. Not yet tuned on hardware.
Variant variant_for(const detail::TargetInfo& /*target*/) {
    return {.group_y = 8};
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const Task<Expr>& /*task*/,
                                const detail::TargetInfo& target) {
    schedule_for_gpu(stages, variant, target);
    return {};
}

}  // namespace saltern::vol2col
