#pragma once

// The steps that the methods have in common.

#include "generators/correlation/methods.h"

namespace saltern::correlation {

/// The tensor, and zero outside `width` by `height`. A vector of a row is one masked load.
Func padded_rows(const Func& tensor, const Expr& width, const Expr& height);

/// a * b, or |a - b|.
Expr pair_cost(const Shape& shape, const Expr& a, const Expr& b);

/// Defines `a_packed` and `b_packed`. The arguments are in terms of y and phase: the row of the lattice that
/// those stand for, and whether each image's row is worth packing.
void pack_images(ForwardStages& stages, const Shape& shape, const ForwardInputs& inputs,
                 const Expr& lattice_row, const Expr& a_needed, const Expr& b_needed);

/// Defines `result` and `output`, from a method's totals. Only the elements that `exist` are stored.
void scale_and_store(ForwardStages& stages, const Shape& shape, const ForwardInputs& inputs,
                     const Func& totals, const Expr& exist);

/// The gradient of the window that starts at a point of the lattice, or zero if none does.
Expr grad_of_window_at(const BackwardStages& stages, const Shape& shape, const BackwardInputs& inputs,
                       const Expr& column, const Expr& row);

/// How a gradient's sums read the images.
struct Gathering {
    bool from_packed_rows;  ///< If false, they read the tensors themselves.
    int rows = 1;           ///< The rows of a register tile.
};

/// Defines all the stages that follow `covering`. Each pixel gathers its terms in a fixed order, so results
/// repeat bit for bit.
void gather_gradient(BackwardStages& stages, const Shape& shape, const BackwardInputs& inputs,
                     const Gathering& gathering);

}  // namespace saltern::correlation
