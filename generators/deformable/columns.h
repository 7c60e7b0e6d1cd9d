#pragma once

// The kernels of runtime/deformable/contract.h.

#include "generators/common/kernel_generator.h"
#include "generators/deformable/stages.h"

namespace saltern::deformable {

using generators::InGenerator;

sampling::PixelStages locate(const LocateArguments<InGenerator>& arguments);
sampling::PixelStages deformation_gradient(const DeformationGradientArguments<InGenerator>& arguments);

/// A tile is that many vectors wide. Unless the last may be `ragged`, the columns must be whole tiles.
ProductStages product(const ProductArguments<InGenerator>& arguments, int lanes, int vectors, bool ragged);

}  // namespace saltern::deformable
