#pragma once

// Whether strided views share memory. Comparing their address ranges is not enough: two ranges of one
// tensor's channels interleave and never meet.

#include <cstdint>

#include "saltern/view.h"

namespace saltern::detail {

/// The views must have one type and not be empty. `distance` counts elements, from the first of `one` to the
/// first of `other`. Strides so irregular that a bounded search cannot tell count as overlapping.
bool may_overlap(const ConstView& one, const ConstView& other, int64_t distance);

/// Whether two elements of one view may share memory.
bool may_overlap_itself(const ConstView& view);

}  // namespace saltern::detail
