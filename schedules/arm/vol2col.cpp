#include "schedules/cpu/vol2col.h"

namespace saltern::vol2col {

// Most application cores have a level-1 cache of this size. The choice has not been timed on ARM.
Variant variant_for(const detail::TargetInfo& /*target*/) {
    return {.cache_kb = 64};
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const Task<Expr>& task,
                                const detail::TargetInfo& target) {
    schedule_for_cpu(stages, variant, task, target);
    return prefetch_col(stages, 512);
}

}  // namespace saltern::vol2col
