#pragma once

// Each target's lrn.cpp defines these, and a generator program links one of them.

#include "generators/lowering/prefetch.h"
#include "generators/lrn/stages.h"

namespace saltern::lrn {

using Variants = std::vector<detail::NamedVariant<Variant>>;

/// The variants serve both passes, and are in order of preference.
Variants variants(const detail::TargetInfo& target);

/// `task` is what a CPU's task covers.
generators::Prefetches schedule(Stages& stages, const Variant& variant, const PerAxis<Expr>& task,
                                const detail::TargetInfo& target);

}  // namespace saltern::lrn
