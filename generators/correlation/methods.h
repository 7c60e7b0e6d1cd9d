#pragma once

// Each method's forward and gradient, in the file that is named after it.

#include "generators/common/epilogue.h"
#include "generators/correlation/stages.h"

namespace saltern::correlation {

struct ForwardInputs {
    Func a;       ///< (x, y, c, g, n)
    Func b;       ///< (x, y, c, g, n)
    Func slopes;  ///< (v, u, g)
    generators::Epilogue epilogue;
};

/// Both gradients are one computation, on the image that the gradient is for and the other one.
struct BackwardInputs {
    Expr of_b;
    Expr accumulate;
    Func grad;      ///< (x, y, v, u, g, n)
    Func own;       ///< (x, y, c, g, n)
    Func other;     ///< (x, y, c, g, n)
    Func previous;  ///< (x, y, c, g, n): earlier pieces' result.
};

ForwardStages direct_forward(const Shape& shape, const ForwardInputs& inputs);
BackwardStages direct_backward(const Shape& shape, const BackwardInputs& inputs);

/// A tile has `band` vertical displacements, or in the gradient, that many rows.
ForwardStages banded_forward(const Shape& shape, const ForwardInputs& inputs, int band);
BackwardStages banded_backward(const Shape& shape, const BackwardInputs& inputs, int band);

ForwardStages windowed_forward(const Shape& shape, const ForwardInputs& inputs);
BackwardStages windowed_backward(const Shape& shape, const BackwardInputs& inputs);

}  // namespace saltern::correlation
