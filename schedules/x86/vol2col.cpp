#include "schedules/cpu/vol2col.h"

namespace saltern::vol2col {

// A task's stretch of col is long enough for the prefetcher to pay, and its sums stay in the nearest caches.
Variant variant_for(const detail::TargetInfo& /*target*/) {
    return {.cache_kb = 64};
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const Task<Expr>& task,
                                const detail::TargetInfo& target) {
    schedule_for_cpu(stages, variant, task, target);
    // The processor's own prefetches stop at the end of each 4 KiB page.
    return prefetch_col(stages, 512);
}

}  // namespace saltern::vol2col
