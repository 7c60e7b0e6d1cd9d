#pragma once

#include "schedules/vol2col.h"

namespace saltern::vol2col {

/// This is for col2vol. On the lattice, a warp's reads are adjacent at any stride.
void schedule_for_gpu(Stages& stages, const Variant& variant, const detail::TargetInfo& target);

}  // namespace saltern::vol2col
