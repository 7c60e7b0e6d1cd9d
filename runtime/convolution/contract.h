#pragma once

// What convolution's generator and its launchers agree on: the variant, and the kernels' arguments.

#include "runtime/contract/arguments.h"
#include "runtime/convolution/grid/arguments.h"
#include "runtime/convolution/post_op_arguments.h"
#include "runtime/convolution/sliding.h"
#include "runtime/convolution/sweep.h"
#include "runtime/convolution/variant.h"
#include "runtime/convolution/winograd/tile_choice.h"

namespace saltern::convolution {

/// These divide by the extents of a sweep's three inner pixel loops.
template <typename Number>
using Reciprocals = std::array<Reciprocal<Number>, 3>;

template <typename Side>
struct SweepArguments {
    Integers<Side, BasicSweep> sweep;
    Integers<Side, Reciprocals> reciprocals;
    Integer<Side> tiles_per_task;  ///< Only a CPU's kernel reads this.
    PostOpArguments<Side> post_ops;
    Input<Side, 1> source;
    Input<Side, 1> weights;
    Input<Side, 1> addend;
    Integer<Side> target_length;
    Output<Side, 1> target;

    void for_each_field(auto visit) {
        visit("", sweep);
        visit("reciprocals", reciprocals);
        visit("tiles_per_task", tiles_per_task);
        visit("", post_ops);
        visit("source", source);
        visit("weights", weights);
        visit("addend", addend);
        visit("target_length", target_length);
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

/// The source may be the target.
template <typename Side>
struct ActivateArguments {
    ActivationArguments<Side> activation;
    Input<Side, 5> source;
    Output<Side, 5> target;

    void for_each_field(auto visit) {
        visit("", activation);
        visit("source", source);
        visit("activated", target);
    }
};

/// The target is [N, z, y, x, C], and has at least one vector of channels.
template <typename Side>
struct SlidingArguments {
    Integers<Side, BasicSlide> slide;
    PostOpArguments<Side> post_ops;
    Input<Side, 1> source;
    Input<Side, 1> weights;
    Input<Side, 5> addend;  ///< It has the target's shape.
    Output<Side, 5> target;

    void for_each_field(auto visit) {
        visit("", slide);
        visit("", post_ops);
        visit("source", source);
        visit("weights", weights);
        visit("addend", addend);
        visit("output", target);
    }
};

inline constexpr KernelSlot<SweepArguments> sweep_kernel{0};
inline constexpr KernelSlot<FillArguments> fill_kernel{1};
/// This is a sweep in which every weight is 1.
inline constexpr KernelSlot<SweepArguments> overlap_kernel{2};

// The rows of Winograd's own operators have no use for these two.
inline constexpr KernelSlot<RowSumArguments> row_sums_kernel{3};
inline constexpr KernelSlot<ActivateArguments> activate_kernel{4};

/// A CPU's depthwise rows go on with a kernel for each sliding window, and the other rows with Winograd's
/// transforms. A row for one problem has only that problem's window.
constexpr KernelSlot<SlidingArguments> sliding_kernel(size_t window, bool for_one_problem) {
    return {activate_kernel.index + 1 + (for_one_problem ? 0 : window)};
}

/// The overlap kernel's tile has this many pixels, and is one vector wide.
inline constexpr int overlap_tile_pixels = 8;

namespace winograd {

/// A number for each of x, y and z.
template <typename Number>
using PerAxis = std::array<Number, 3>;

/// Transforms patches of an image or of a filter. On a CPU there must be at least one vector of channels.
template <typename Side>
struct InputArguments {
    Integers<Side, PerAxis> first;  ///< The first patch starts at this pixel. Outside the image are zeros.
    Integers<Side, PerAxis> step;   ///< The pixels from one patch to the next.
    Input<Side, 5> image;           ///< [N, z, y, x, C]
    Output<Side, 7> tiles;          ///< [N, z, tile y, tile x, i, j, C]

    void for_each_field(auto visit) {
        visit("first", first);
        visit("step", step);
        visit("image", image);
        visit("tiles", tiles);
    }
};

/// The patches are a view of the image that may overhang it. Their other pixels are never touched.
template <typename Side>
struct OutputArguments {
    Integers<Side, PerAxis> first;  ///< The first patch starts at this pixel of an image of these extents.
    Integers<Side, PerAxis> extent;
    PostOpArguments<Side> post_ops;
    Input<Side, 7> products;  ///< [N, z, tile y, tile x, i, j, C], as are the other two.
    Input<Side, 7> addend;
    Output<Side, 7> patches;

    void for_each_field(auto visit) {
        visit("first", first);
        visit("extent", extent);
        visit("", post_ops);
        visit("products", products);
        visit("addend", addend);
        visit("patches", patches);
    }
};

struct TransformSlots {
    KernelSlot<InputArguments> input;
    KernelSlot<InputArguments> filter;
    KernelSlot<OutputArguments> output;
};

/// The row of a transform's own operator has just that kernel.
inline constexpr TransformSlots lone_transform = {{0}, {0}, {0}};

/// A row with a sweep has all three transforms for each of its variant's tile shapes.
inline TransformSlots transform_slots(const Variant& variant, const detail::TargetInfo& target,
                                      const TileShape& shape) {
    const std::span<const TileShape> shapes = variant.tile_shapes(target);
    const size_t before = variant.method == Method::winograd ? overlap_kernel.index : activate_kernel.index;
    const size_t first =
        before + 1 + 3 * (std::ranges::find(shapes, shape.id, &TileShape::id) - shapes.begin());
    return {{first}, {first + 1}, {first + 2}};
}

}  // namespace winograd

}  // namespace saltern::convolution
