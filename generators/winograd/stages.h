#pragma once

// The three transforms. The product between them is convolution's sweep.

#include <Halide.h>

#include "generators/common/epilogue.h"

namespace saltern::winograd {

using Halide::Expr;
using Halide::Func;
using Halide::Var;

/// A matrix applied along each tile's rows, and then down its columns.
struct Transform {
    Var c{"c"};  ///< A channel, or a filter.
    Var j{"j"};  ///< Within a tile, along x.
    Var i{"i"};
    std::vector<Var> tiles = {};  ///< x, y and the batch. Filters have none.
    int from = 0;                 ///< A tile's side before and after.
    int to = 0;

    Func across{"across"};  ///< (c, j, i, tiles...), as is the next.
    Func both{"both"};
};

/// Of an image (c, x, y, n), whose first tile starts at that pixel. Outside the image are zeros.
Transform input_algorithm(int tile, const Func& image, const Expr& width, const Expr& height,
                          const Expr& left, const Expr& top);

Transform filter_algorithm(int tile, const Func& taps);

struct OutputStages {
    Transform transform;
    Var x{"x"};
    Var y{"y"};
    Func result{"result"};  ///< By tiles, with the bias and the activation.
    Func image{"image"};    ///< (c, x, y, n)
};

/// `vectors` holds (c, 0): the bias, if there is one, and (c, 1): the slopes.
OutputStages output_algorithm(int tile, const Func& products, const Func& vectors, const Expr& has_bias,
                              const generators::Epilogue& epilogue);

}  // namespace saltern::winograd
