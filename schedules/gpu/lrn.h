#pragma once

#include "schedules/lrn.h"

namespace saltern::lrn {

/// A thread sums its own window. Its neighbours read the same values, so those come from the cache.
void schedule_for_gpu(Stages& stages, const Variant& variant, const detail::TargetInfo& target);

}  // namespace saltern::lrn
