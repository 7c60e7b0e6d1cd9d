#pragma once

// The kernels that runtime/convolution/grid/product.h describes.

#include "generators/common/kernel_generator.h"
#include "generators/common/storage.h"
#include "generators/convolution/winograd.h"

namespace saltern::convolution::grid {

using generators::InGenerator;
using generators::Storage;

ProductStages blocked_product(const ProductArguments<InGenerator>& arguments, const Variant& variant,
                              const Storage& storage);

/// Without `has_right`, the left's values are summed as they are.
ProductStages direct_product(const ProductArguments<InGenerator>& arguments, const Variant& variant,
                             const Storage& storage, bool has_right);

JoinStages joined(const JoinArguments<InGenerator>& arguments, const Storage& storage);

/// Each patch starts `step` pixels after the one before.
winograd::ToPointsStages to_points(const ToPointsArguments<InGenerator>& arguments,
                                   const winograd::Matrix& matrix, int step, const Storage& storage);

winograd::FromPointsStages from_points(const FromPointsArguments<InGenerator>& arguments,
                                       const winograd::Matrix& matrix, const Storage& storage);

}  // namespace saltern::convolution::grid
