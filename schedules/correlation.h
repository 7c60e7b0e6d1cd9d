#pragma once

// Each target's correlation.cpp defines these, and a generator program links one of them.

#include "generators/correlation/stages.h"

namespace saltern::correlation {

using Variants = std::vector<detail::NamedVariant<Variant>>;

/// The variants are in order of preference, and the last takes every problem.
Variants forward_variants(const detail::TargetInfo& target);
Variants backward_variants(const detail::TargetInfo& target);

struct Tiling {
    const detail::TargetInfo& target;
    Variant variant;
    Shape shape;
    Expr block_columns;  ///< A CPU's task is this many register tiles wide, and `block_rows` high.
    Expr block_rows;
};

void schedule(ForwardStages& stages, const Tiling& tiling);
void schedule(BackwardStages& stages, const Tiling& tiling);

/// All GPUs share this one.
namespace quads {
void schedule(Stages& stages);
}

}  // namespace saltern::correlation
