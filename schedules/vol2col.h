#pragma once

// Each target's vol2col.cpp defines these, and a generator program links one of them.

#include "generators/lowering/prefetch.h"
#include "generators/vol2col/stages.h"

namespace saltern::vol2col {

/// The variant serves both passes and every type.
Variant variant_for(const detail::TargetInfo& target);

generators::Prefetches schedule(Stages& stages, const Variant& variant, const Task<Expr>& task,
                                const detail::TargetInfo& target);

/// All GPUs share this one.
void schedule(PlanesStages& stages);

}  // namespace saltern::vol2col
