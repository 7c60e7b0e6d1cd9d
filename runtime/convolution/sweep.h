#pragma once

// What one call of a convolution kernel computes. Every pass and form comes down to this sum, on tensors that
// are indexed by their elements' places in memory:
//
//     target[pixel, column] = activation(scale * (sum + bias[column]) + keep * target[pixel, column])
//     sum = source[pixel + term] * weights[term, column], over all terms
//
// For the weights' gradient, the "pixels" are taps and channels, and the "terms" are pixels.

#include <array>
#include <cstdint>

namespace saltern::convolution {

/// How far each step of a loop moves in the tensors that it indexes.
template <typename Number>
struct BasicLoop {
    Number extent = 1;
    Number source = 0;
    Number weights = 0;
    Number target = 0;
};

/// The host has numbers, and a generator has expressions.
template <typename Number>
struct BasicSweep {
    using Loop = BasicLoop<Number>;

    std::array<Loop, 4> pixels = {};  ///< Innermost first.
    std::array<Loop, 4> terms = {};
    Loop groups = {};
    Loop origin = {};  ///< Where each tensor's first element is.

    Number columns = 1;
    Number panel_step = 0;  ///< In the weights.

    /// A folded row may start or end within a pixel's columns: these are cut from its first and its last.
    Number cut_first = 0;
    Number cut_last = 0;

    /// Calls `visit` on each number that a kernel takes, in order, with its name and its loop's level.
    template <typename Visit>
    void for_each_field(Visit visit) {
        for (int level = 0; level < 4; ++level) {
            visit(pixels[level].extent, "pixels", level);
            visit(pixels[level].source, "pixel_in_source", level);
            visit(pixels[level].target, "pixel_in_target", level);
            visit(terms[level].extent, "terms", level);
            visit(terms[level].source, "term_in_source", level);
            visit(terms[level].weights, "term_in_weights", level);
        }
        visit(groups.extent, "groups");
        visit(groups.source, "group_in_source");
        visit(groups.weights, "group_in_weights");
        visit(groups.target, "group_in_target");
        visit(origin.source, "first_source");
        visit(origin.weights, "first_weight");
        visit(origin.target, "first_target");
        visit(columns, "columns");
        visit(panel_step, "panel_step");
        visit(cut_first, "cut_first");
        visit(cut_last, "cut_last");
    }
};

using Loop = BasicLoop<int64_t>;
using Sweep = BasicSweep<int64_t>;

/// The steps of a single iteration mean nothing, and may be too large for a kernel.
constexpr Loop loop_of(int64_t extent, int64_t source, int64_t weights, int64_t target) {
    return extent > 1 ? Loop{extent, source, weights, target} : Loop{extent};
}

template <typename Number>
Number iterations(const std::array<BasicLoop<Number>, 4>& loops) {
    return loops[0].extent * loops[1].extent * loops[2].extent * loops[3].extent;
}

/// A row's kernels. It lacks the last if it never takes the overlap-add form.
enum KernelIndex { sweep_kernel, fill_kernel, row_sums_kernel, overlap_kernel };

/// The tile of `overlap_kernel`, which is one vector wide.
inline constexpr int overlap_tile_m = 8;

/// The most pixels in a CPU's task.
inline constexpr int max_block_pixels = 1024;

/// The rows that `row_sums_kernel` adds into one.
inline constexpr int rows_per_sum = 64;

}  // namespace saltern::convolution
