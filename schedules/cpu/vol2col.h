#pragma once

#include "schedules/vol2col.h"

namespace saltern::vol2col {

/// Both passes walk col in its own order, a few kilobytes at a stretch, since it is far the larger tensor.
void schedule_for_cpu(Stages& stages, const Variant& variant, const Task<Expr>& task,
                      const detail::TargetInfo& target);

/// Fetches col that many elements before it is read or written.
inline generators::Prefetches prefetch_col(const Stages& stages, int ahead) {
    return {{stages.sums.defined() ? "col" : stages.output.name(), ahead}};
}

}  // namespace saltern::vol2col
