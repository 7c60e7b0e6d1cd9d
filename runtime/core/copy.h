#pragma once

#include "runtime/core/run.h"

namespace saltern::detail {

/// Copies between two views of one shape and any strides, with the row's repack kernels. One side is f32, or
/// both have the same type.
void copy_tensor(Run& run, const Implementation& row, const ConstView& source, const View& target);

}  // namespace saltern::detail
