#pragma once

// Each target's deformable.cpp lists its variants. The CPUs share their loop nest, and so do the GPUs.

#include "generators/deformable/stages.h"
#include "schedules/sampling.h"

namespace saltern::deformable {

using Variants = std::vector<detail::NamedVariant<Variant>>;

Variants variants(const detail::TargetInfo& target);

void schedule(ProductStages& stages, const Tile& tile, const Variant& variant,
              const detail::TargetInfo& target);

}  // namespace saltern::deformable
