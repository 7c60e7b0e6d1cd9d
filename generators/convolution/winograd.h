#pragma once

// These are Winograd's transforms, with channels innermost. The product between them is a sweep.

#include "generators/common/kernel_generator.h"
#include "generators/convolution/stages.h"
#include "generators/convolution/winograd_matrices.h"

namespace saltern::convolution::winograd {

/// What a transform multiplies each patch by. Along an axis that is not filtered, the matrix is just a 1.
struct TileMatrices {
    Matrix x;
    Matrix y;
};

/// The source's axes are (c, j, i, tiles...).
Transform transform_of(const Func& source, const TileMatrices& matrices);

InputStages input_transform(const TileMatrices& matrices,
                            const InputArguments<generators::InGenerator>& arguments);

OutputStages output_transform(const TileMatrices& matrices,
                              const OutputArguments<generators::InGenerator>& arguments);

}  // namespace saltern::convolution::winograd
