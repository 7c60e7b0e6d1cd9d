#pragma once

// What convolution's generator and its launchers agree on: the variant, and the kernels' arguments.

#include "runtime/contract/arguments.h"
#include "runtime/convolution/sweep.h"
#include "runtime/convolution/variant.h"

namespace saltern::convolution {

/// Divides a number below 2^31 with a multiplication and a shift, which unlike a division vectorise.
template <typename Number>
struct Reciprocal {
    Number multiplier;
    Number shift;

    void for_each_field(auto visit) {
        visit("multiplier", multiplier);
        visit("shift", shift);
    }
};

/// These divide by the extents of a sweep's three inner pixel loops.
template <typename Number>
using Reciprocals = std::array<Reciprocal<Number>, 3>;

/// The post-ops that are applied to each finished sum. Any other fused epilogue belongs here too.
template <typename Side>
struct PostOpArguments {
    Real<Side> scale;
    Real<Side> addend_scale;
    ActivationArguments<Side> activation;
    Input<Side, 1> bias;  ///< The bias and the slopes can be read to the end of their last panel.
    Input<Side, 1> slopes;
    Input<Side, 1> addend;  ///< It has the target's length and strides. Launchers pass the target itself.

    void for_each_field(auto visit) {
        visit("scale", scale);
        visit("addend_scale", addend_scale);
        visit("", activation);
        visit("bias", bias);
        visit("slopes", slopes);
        visit("addend", addend);
    }
};

template <typename Side>
struct SweepArguments {
    Integers<Side, BasicSweep> sweep;
    Integers<Side, Reciprocals> reciprocals;
    Integer<Side> tiles_per_task;  ///< Only a CPU's kernel reads this.
    PostOpArguments<Side> post_ops;
    Input<Side, 1> source;
    Input<Side, 1> weights;
    Output<Side, 1> target;

    void for_each_field(auto visit) {
        visit("", sweep);
        visit("reciprocals", reciprocals);
        visit("tiles_per_task", tiles_per_task);
        visit("", post_ops);
        visit("source", source);
        visit("weights", weights);
        visit("output", target);
    }
};

/// The most pixels in a CPU's task.
inline constexpr int max_block_pixels = 1024;

template <typename Side>
struct FillArguments {
    Output<Side, 4> zeros;

    void for_each_field(auto visit) { visit("zeros", zeros); }
};

/// Adds each `rows_per_sum` rows into one. The last row may be short.
template <typename Side>
struct RowSumArguments {
    Real<Side> scale;
    Integer<Side> width;
    Input<Side, 1> source;
    Output<Side, 2> sums;

    void for_each_field(auto visit) {
        visit("scale", scale);
        visit("width", width);
        visit("source", source);
        visit("sums", sums);
    }
};

inline constexpr int rows_per_sum = 64;

inline constexpr KernelSlot<SweepArguments> sweep_kernel{0};
inline constexpr KernelSlot<FillArguments> fill_kernel{1};

// Winograd's rows have their transforms in place of these two.
inline constexpr KernelSlot<RowSumArguments> row_sums_kernel{2};
/// This is a sweep in which every weight is 1. A row for one problem has it only for the overlap-add form.
inline constexpr KernelSlot<SweepArguments> overlap_kernel{3};

/// The overlap kernel's tile has this many pixels, and is one vector wide.
inline constexpr int overlap_tile_pixels = 8;

namespace winograd {

template <typename Side>
struct InputArguments {
    Integer<Side> top;  ///< The first tile starts at this pixel. Outside the image are zeros.
    Integer<Side> left;
    Input<Side, 4> image;   ///< [N, y, x, C]
    Output<Side, 6> tiles;  ///< [N, tile y, tile x, i, j, C]

    void for_each_field(auto visit) {
        visit("top", top);
        visit("left", left);
        visit("image", image);
        visit("tiles", tiles);
    }
};

template <typename Side>
struct FilterArguments {
    Input<Side, 3> taps;     ///< [3, 3, filters]
    Output<Side, 3> points;  ///< [i, j, filters]

    void for_each_field(auto visit) {
        visit("taps", taps);
        visit("points", points);
    }
};

template <typename Side>
struct OutputArguments {
    Flag<Side> has_bias;
    ActivationArguments<Side> activation;
    Input<Side, 2> vectors;   ///< [2, C]: the bias, and the slopes.
    Input<Side, 6> products;  ///< [N, tile y, tile x, i, j, C]
    Output<Side, 4> image;    ///< [N, y, x, C]

    void for_each_field(auto visit) {
        visit("has_bias", has_bias);
        visit("", activation);
        visit("vectors", vectors);
        visit("products", products);
        visit("image", image);
    }
};

struct TransformSlots {
    KernelSlot<InputArguments> input;
    KernelSlot<FilterArguments> filter;
    KernelSlot<OutputArguments> output;
};

/// The row of a transform's own operator has just that kernel.
inline constexpr TransformSlots lone_transform = {{0}, {0}, {0}};

/// A row with a sweep has all three transforms for each of its variant's tile sizes.
inline TransformSlots transform_slots(const Variant& variant, int tile) {
    const std::span<const int> tiles = variant.winograd_tiles();
    const size_t first = fill_kernel.index + 1 + 3 * (std::ranges::find(tiles, tile) - tiles.begin());
    return {{first}, {first + 1}, {first + 2}};
}

}  // namespace winograd

}  // namespace saltern::convolution
