#pragma once

// The part of the contract that is a grid's own.

#include "runtime/convolution/grid/product.h"
#include "runtime/convolution/post_op_arguments.h"

namespace saltern::convolution::grid {

/// It takes only an activation that is piecewise linear, and leaves other post-ops to the join.
template <typename Side>
struct ProductArguments {
    Integers<Side, BasicProduct> product;
    // Which way a work-group's adjacent threads run through each tensor, so that their accesses coalesce.
    Flag<Side> left_along_terms;
    Flag<Side> right_along_terms;
    Flag<Side> target_along_columns;
    Flag<Side> is_bf16;
    Flag<Side> has_bias;
    Real<Side> scale;
    ActivationArguments<Side> activation;
    Input<Side, 1> bias;
    Input<Side, 1> left;
    Input<Side, 1> right;
    Integer<Side> target_length;
    Output<Side, 1> target;  ///< It is f32.

    void for_each_field(auto visit) {
        visit("", product);
        visit("left_along_terms", left_along_terms);
        visit("right_along_terms", right_along_terms);
        visit("target_along_columns", target_along_columns);
        visit("is_bf16", is_bf16);
        visit("has_bias", has_bias);
        visit("scale", scale);
        visit("", activation);
        visit("bias", bias);
        visit("left", left);
        visit("right", right);
        visit("target_length", target_length);
        visit("output", target);
    }
};

template <typename Side>
struct JoinArguments {
    Integers<Side, BasicJoin> join;
    Flag<Side> is_bf16;
    PostOpArguments<Side> post_ops;
    Sums<Side, 1> sums;
    StridedInput<Side, join_rank> addend;
    StridedOutput<Side, join_rank> target;

    void for_each_field(auto visit) {
        visit("", join);
        visit("is_bf16", is_bf16);
        visit("", post_ops);
        visit("sums", sums);
        visit("addend", addend);
        visit("output", target);
    }
};

inline constexpr KernelWidths<ProductArguments> product_kernel{0};
inline constexpr KernelWidths<JoinArguments> join_kernel{1};
/// This is a direct kernel with one row for each thread and no right operand, for the bias's gradient.
inline constexpr KernelWidths<ProductArguments> channel_sums_kernel{2};

/// Transforms the patches of an image, or a filter's taps as an image of one tile.
template <typename Side>
struct ToPointsArguments {
    Integers<Side, BasicTiles> tiles;
    Flag<Side> is_bf16;
    StridedInput<Side, 4> image;  ///< [N, C, y, x]
    Output<Side, 3> points;       ///< [i, j, thread], in f32.

    void for_each_field(auto visit) {
        visit("", tiles);
        visit("is_bf16", is_bf16);
        visit("image", image);
        visit("points", points);
    }
};

template <typename Side>
struct FromPointsArguments {
    Integers<Side, BasicTiles> tiles;
    Flag<Side> is_bf16;
    PostOpArguments<Side> post_ops;  ///< They have no addend.
    Sums<Side, 3> points;
    StridedOutput<Side, 4> image;

    void for_each_field(auto visit) {
        visit("", tiles);
        visit("is_bf16", is_bf16);
        visit("", post_ops);
        visit("points", points);
        visit("image", image);
    }
};

// A row with a Winograd tile has these in place of the three above. Its product comes only in f32.
inline constexpr KernelWidths<ToPointsArguments> input_kernel{0};
inline constexpr KernelWidths<ToPointsArguments> filter_kernel{1};
inline constexpr KernelWidths<FromPointsArguments> output_kernel{2};
inline constexpr KernelWidths<ProductArguments> points_product_kernel{3};

}  // namespace saltern::convolution::grid
