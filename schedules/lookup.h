#pragma once

// Each target's lookup.cpp lists its variants. Most of the loop nests are in cpu/ and gpu/sampling.cpp.

#include "generators/lookup/stages.h"
#include "schedules/sampling.h"

namespace saltern::lookup {

using Variants = std::vector<detail::NamedVariant<Variant>>;

Variants variants(const detail::TargetInfo& target);

generators::Prefetches schedule(BoxStages& stages, const Halide::ImageParam& tile, const Variant& variant,
                                const detail::TargetInfo& target);

}  // namespace saltern::lookup
