#include "schedules/cpu/lrn.h"

namespace saltern::lrn {

Variants variants(const detail::TargetInfo& target) {
    using enum Method;
    const Variants in_f32 = {
        // The usual window, of 5, is compiled in and read straight from the tensor. Planes are long streams,
        // so their tasks can be large.
        {"planes-5", {.method = fused, .along = Along::y, .size = 5, .tile_y = 2, .cache_kb = 64}},
        // Any other window is a loop. Four rows share its cost, and staging takes the edges out of it.
        {"planes", {.method = staged, .along = Along::y, .tile_y = 4}},
        // With channels last the window's loads overlap, so a small task keeps them in the level-1 cache.
        {"rows-5", {.method = fused, .along = Along::x, .size = 5}},
        {"rows", {.method = staged, .along = Along::x, .tile_y = 4}},
        // A window that crosses blocks of channels needs them side by side, which takes staging.
        {"blocks-16-5",
         {.method = staged, .along = Along::x, .block = 16, .size = 5, .tile_y = 2, .cache_kb = 64}},
        {"blocks-16", {.method = staged, .along = Along::x, .block = 16, .tile_y = 4}},
        {"blocks-8", {.method = staged, .along = Along::x, .block = 8, .tile_y = 4}},
        // The usual window within a channel is 3x3.
        {"square-3", {.method = fused, .along = Along::xy, .size = 3}},
        {"general", {.method = staged, .tile_y = 4}},
    };
    // The baseline gets no bf16 kernels. Without masked loads they are the slowest of all to compile, and few
    // such processors remain.
    return target.isa == Isa::baseline ? in_f32 : with_bf16_twins(in_f32);
}

generators::Prefetches schedule(Stages& stages, const Variant& variant, const PerAxis<Expr>& task,
                                const detail::TargetInfo& target) {
    generators::Prefetches prefetches = schedule_for_cpu(stages, variant, task, target);
    // AVX can mask loads, which costs less than peeling off the ends of short rows. But a masked load that
    // crosses cache lines runs at half the speed of memory, and planes need not be aligned.
    if (target.isa != Isa::baseline && variant.along != Along::y) {
        for (Func& stage : staged_in_task(stages, variant)) {
            stage.never_partition(stages.vars[0]);
        }
    }
    specialize_power(stages);
    return prefetches;
}

}  // namespace saltern::lrn
