#pragma once

#include "runtime/core/run.h"

namespace saltern::detail {

/// Copies between two views of one shape and any strides, converting the type. One side is f32, or both are
/// alike.
void copy_tensor(Run& run, const Implementation& row, const ConstView& source, const View& target);

}  // namespace saltern::detail
