#pragma once

// The kernels that deformable convolution and the look-up share. Both work on windows: blocks of an image's
// pixels whose origins are data. Bilinear sampling is a window of 2x2. Three tensors meet in the sum
//
//     cells[j, i, window] * values[window, c] * image[top(window) + j, left(window) + i, c]
//
// and each of the main kernels finds one of them from the other two, so each is the others' gradient.
//
// Windows lie on the axes [n, group, y, x], and each n and group has an image of its own. The tensors are:
//
//     origins  [2, n, group, y, x]       left, and then top
//     cells    [j, i, n, group, y, x]
//     values   [n, group, y, x, c]
//     image    [n, group, Y, X, c]       with a border of zeros as wide as a window
//
// An origin is a whole number in an f32. It counts from the border's corner, and its window never leaves the
// border. Channels are dense on a CPU. A GPU takes any strides, and is fastest if x and X are dense.

#include "runtime/contract/arguments.h"
#include "runtime/sampling/images.h"

namespace saltern::sampling {

/// The knobs of these kernels, which each family's variant has.
struct Tiles {
    int channels;  ///< A CPU's vectors of channels at a time, or a GPU thread's channels.
    int warps;     ///< In a GPU's work-group.
};

template <typename Side>
struct FillArguments {
    Real<Side> value;
    Output<Side, 1> filled;

    void for_each_field(auto visit) {
        visit("value", value);
        visit("filled", filled);
    }
};

/// Finds the values: each window's pixels, weighted by its cells.
template <typename Side>
struct BlendArguments {
    Flag<Side> adds;  ///< Whether to add `earlier`, which may be the output itself.
    Input<Side, 5> origins;
    Input<Side, 6> cells;
    Input<Side, 5> image;
    Input<Side, 5> earlier;
    Output<Side, 5> values;

    void for_each_field(auto visit) {
        visit("adds", adds);
        visit("origins", origins);
        visit("cells", cells);
        visit("image", image);
        visit("earlier", earlier);
        visit("values", values);
    }
};

/// Finds the cells: the dot product of a window's values with each of its pixels.
template <typename Side>
struct CompareArguments {
    Integers<Side, Size> window;
    Input<Side, 5> origins;
    Input<Side, 5> values;
    Input<Side, 5> image;
    Output<Side, 6> cells;

    void for_each_field(auto visit) {
        visit("window", window);
        visit("origins", origins);
        visit("values", values);
        visit("image", image);
        visit("cells", cells);
    }
};

/// A CPU adds to the image window by window.
template <typename Side>
struct ScatterArguments {
    Integers<Side, Size> extents;  ///< The image's, with its border.
    Input<Side, 5> origins;
    Input<Side, 6> cells;
    Input<Side, 5> values;
    Output<Side, 5> image;

    void for_each_field(auto visit) {
        visit("extents", extents);
        visit("origins", origins);
        visit("cells", cells);
        visit("values", values);
        visit("image", image);
    }
};

/// Finds the least and the greatest origin in each block of windows.
template <typename Side>
struct BoundsArguments {
    Integers<Side, Size> block;
    Input<Side, 5> origins;
    Output<Side, 6> bounds;  ///< [least and greatest, left and top, n, group, y, x]

    void for_each_field(auto visit) {
        visit("block", block);
        visit("origins", origins);
        visit("bounds", bounds);
    }
};

/// The windows along x in a run, and the runs in a band.
inline constexpr int run_length = 16;

/// A GPU's threads would add to a pixel in no fixed order. So each pixel looks for its windows instead, and
/// passes over the bands and the runs whose bounds miss it.
template <typename Side>
struct GatherArguments {
    Input<Side, 6> bands;
    Input<Side, 6> runs;
    Input<Side, 5> origins;
    Input<Side, 6> cells;
    Input<Side, 5> values;
    Input<Side, 5> earlier;  ///< The output itself.
    Output<Side, 5> image;   ///< Without its border.

    void for_each_field(auto visit) {
        visit("bands", bands);
        visit("runs", runs);
        visit("origins", origins);
        visit("cells", cells);
        visit("values", values);
        visit("earlier", earlier);
        visit("image", image);
    }
};

/// These are the last of a row's kernels, after the family's own.
struct Slots {
    size_t first;

    [[nodiscard]] KernelSlot<FillArguments> fill() const { return {first}; }
    [[nodiscard]] KernelSlot<BlendArguments> blend() const { return {first + 1}; }
    [[nodiscard]] KernelSlot<CompareArguments> compare() const { return {first + 2}; }
    [[nodiscard]] KernelSlot<ScatterArguments> scatter() const { return {first + 3}; }
    [[nodiscard]] KernelSlot<GatherArguments> gather() const { return {first + 3}; }
    /// A CPU's row only has this if its family asks for it.
    [[nodiscard]] KernelSlot<BoundsArguments> bounds() const { return {first + 4}; }
};

}  // namespace saltern::sampling
