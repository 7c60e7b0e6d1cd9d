#pragma once

// The matrices that a problem makes in a grid, whatever its tensors' strides.

#include "runtime/convolution/grid/product.h"
#include "runtime/convolution/variant.h"

namespace saltern::convolution::grid {

struct MatrixAxis {
    Placement<int64_t> placement;
    int64_t rows = 1;
    int64_t columns = 1;
    int64_t terms = 1;  ///< In its longest phase.
};

struct Matrices {
    /// A scatter's phases along the first `folded_axes` of x, y and z become columns.
    Matrices(const Spec& spec, int folded_axes);

    /// The bias's gradient has a row for each channel of the gradient, whose pixels are the terms.
    static Matrices of_channel_sums(const Spec& spec);

    /// Winograd's method has a group for each point, a row for each output channel and a column for each
    /// tile.
    static Matrices of_points(const Spec& spec, int tile);

    std::array<MatrixAxis, 3> axes;  ///< x, y and z.
    int64_t groups = 1;

    // The channels or images that each index counts through.
    int64_t row_channels = 1;
    int64_t column_channels = 1;
    int64_t term_channels = 1;

    [[nodiscard]] int64_t rows() const { return row_channels * product_of(&MatrixAxis::rows); }
    [[nodiscard]] int64_t columns() const { return column_channels * product_of(&MatrixAxis::columns); }
    [[nodiscard]] int64_t terms() const { return term_channels * product_of(&MatrixAxis::terms); }
    [[nodiscard]] int64_t phases() const;
    [[nodiscard]] double mean_terms() const;

private:
    Matrices() = default;

    [[nodiscard]] int64_t product_of(int64_t MatrixAxis::* extent) const {
        return axes[0].*extent * axes[1].*extent * axes[2].*extent;
    }
};

/// How many axes, from x on, can be folded without taps of zero, through which a NaN would spread.
int foldable_axes(const Spec& spec);

/// Why a grid of that variant cannot take the problem, or nothing.
std::string objection_to(const Variant& variant, const Spec& spec);

}  // namespace saltern::convolution::grid
