#pragma once

// Cutting a volume into columns of patches, and its adjoint. docs/vol2col.md has the mathematics.

#include <array>

#include "saltern/plan.h"

namespace saltern {

/// A list has a value for each spatial axis, or one for all. An empty one means the default.
struct Vol2ColParams {
    Dims kernel = {};
    Dims stride = {};
    Dims dilation = {};  ///< A dilation of 1 leaves no gaps.
    Dims padding = {};   ///< This pads both sides. Give either it or `pad_begin` and `pad_end`.
    Dims pad_begin = {};
    Dims pad_end = {};

    // The columns to produce or consume, as a box of output positions. By default, all.
    Dims output_begin = {};
    Dims output_count = {};

    // Only col2vol takes these.
    bool accumulate = false;  ///< Adds to a starting volume.
    bool average = false;     ///< Divides by how many of all the patches cover each element.
};

/// The problem that these parameters describe for a volume like `vol`.
Problem to_problem(const Operator& op, const Vol2ColParams& params, const TensorDesc& vol);

extern const Operator vol2col_operator;
extern const Operator col2vol_operator;

/// The ready-made library's kernels. The backward ones are col2vol's.
Table vol2col_implementations();
Table vol2col_backward_implementations();

class Vol2Col : public Plan {
public:
    Vol2Col(const Context& context, const Vol2ColParams& params, const TensorDesc& vol,
            const Table& table = vol2col_implementations())
        : Plan(context, vol2col_operator, to_problem(vol2col_operator, params, vol), table) {}

    Event run(const ConstView& vol, const View& col) const { return Plan::run({&vol, 1}, {&col, 1}); }
};

class Col2Vol : public Plan {
public:
    Col2Vol(const Context& context, const Vol2ColParams& params, const TensorDesc& vol,
            const Table& table = vol2col_backward_implementations())
        : Plan(context, col2vol_operator, to_problem(col2vol_operator, params, vol), table) {}

    Event run(const ConstView& col, const View& vol) const { return Plan::run({&col, 1}, {&vol, 1}); }

    /// This form is for a plan that accumulates. `start` may be `vol` itself.
    Event run(const ConstView& col, const ConstView& start, const View& vol) const {
        return Plan::run(std::array{col, start}, {&vol, 1});
    }
};

}  // namespace saltern
