#pragma once

// These are Winograd's three transforms, with channels innermost. The product between them is a sweep.

#include "generators/common/epilogue.h"
#include "generators/convolution/stages.h"

namespace saltern::convolution::winograd {

/// Transforms an image (c, x, y, n) whose first tile starts at (left, top). Pixels outside it read as zero.
Transform input_transform(int tile, const Halide::ImageParam& image, const Expr& left, const Expr& top);

Transform filter_transform(int tile, const Func& taps);

/// `vectors` holds the bias as (c, 0), if there is one, and the slopes as (c, 1).
OutputStages output_transform(int tile, const Func& products, const Func& vectors, const Expr& has_bias,
                              const generators::Epilogue& epilogue);

}  // namespace saltern::convolution::winograd
