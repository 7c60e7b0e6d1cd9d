#include "schedules/cpu/lrn.h"

namespace saltern::lrn {

// These have not been timed on ARM. They are x86's choices, which depend on caches and not on vectors.
Variants variants(const detail::TargetInfo& /*target*/) {
    using enum Method;
    return with_bf16_twins({
        {"planes-5", {.method = fused, .along = Along::y, .size = 5, .tile_y = 2, .cache_kb = 64}},
        {"planes", {.method = staged, .along = Along::y, .tile_y = 4}},
        {"rows-5", {.method = fused, .along = Along::x, .size = 5, .cache_kb = 4}},
        {"rows", {.method = staged, .along = Along::x, .tile_y = 4}},
        {"blocks-16-5",
         {.method = staged, .along = Along::x, .block = 16, .size = 5, .tile_y = 2, .cache_kb = 64}},
        {"blocks-16", {.method = staged, .along = Along::x, .block = 16, .tile_y = 4}},
        {"blocks-8", {.method = staged, .along = Along::x, .block = 8, .tile_y = 4}},
        {"square-3", {.method = fused, .along = Along::xy, .size = 3}},
        {"general", {.method = staged, .tile_y = 4}},
    });
}

// NEON has no masked loads, so the ends of rows stay peeled off.
generators::Prefetches schedule(Stages& stages, const Variant& variant, const PerAxis<Expr>& task,
                                const detail::TargetInfo& target) {
    generators::Prefetches prefetches = schedule_for_cpu(stages, variant, task, target);
    specialize_power(stages);
    return prefetches;
}

}  // namespace saltern::lrn
