#pragma once

#include "schedules/lrn.h"

namespace saltern::lrn {

/// A task is small enough for its stages to stay in the cache. The ends of their rows are peeled off.
generators::Prefetches schedule_for_cpu(Stages& stages, const Variant& variant, const PerAxis<Expr>& task,
                                        const detail::TargetInfo& target);

/// Specialises the stage that takes the power for each of its cases. Call this last, since a specialisation
/// copies the schedule so far.
void specialize_power(Stages& stages);

/// The stages that a task of the staged method keeps whole.
std::vector<Func> staged_in_task(const Stages& stages, const Variant& variant);

/// Puts a bf16 twin before each variant, since a separate pass to convert bf16 would double the time.
Variants with_bf16_twins(const Variants& variants);

}  // namespace saltern::lrn
