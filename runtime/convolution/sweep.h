#pragma once

// A sweep is an implicit GEMM: a matrix product whose operands are never gathered into matrices, but found in
// memory by loops that are given at run time. Every method and pass multiplies with this one kernel.
//
//     GEMM   Here      For an image              For the weights' gradient
//     M      pixels    the output's pixels       taps and input channels
//     N      columns   the output's channels     output channels
//     K      terms     input channels and taps   pixels
//
//     sum = the sum of source[pixel + term] * weights[term, column] over all terms
//     target[pixel, column] = the post-ops of sum, bias[column] and addend[pixel, column]
//
// Tensors are flat, so `pixel` and `term` stand for how far their loops have moved in each.

#include <array>
#include <cstdint>

namespace saltern::convolution {

/// A distance in each of a sweep's tensors, in elements.
template <typename Number>
struct BasicOffsets {
    Number source = 0;
    Number weights = 0;
    Number target = 0;
    Number addend = 0;

    void for_each_field(auto visit) {
        visit("source", source);
        visit("weights", weights);
        visit("target", target);
        visit("addend", addend);
    }

    friend bool operator==(const BasicOffsets&, const BasicOffsets&) = default;
};

template <typename Number>
struct BasicLoop {
    Number extent = 1;
    BasicOffsets<Number> stride = {};

    void for_each_field(auto visit) {
        visit("extent", extent);
        visit("stride", stride);
    }
};

/// The loops are listed innermost first.
template <typename Number>
using BasicLoopNest = std::array<BasicLoop<Number>, 4>;

template <typename Number>
struct BasicSweep {
    BasicLoopNest<Number> pixels = {};
    BasicLoopNest<Number> terms = {};
    BasicLoop<Number> groups = {};
    BasicOffsets<Number> origin = {};  ///< Where the first pixel's first term is.

    Number columns = 1;
    Number panel_step = 0;  ///< The weights come in panels of a tile's columns, this far apart.

    /// A folded row may start or end within a pixel's columns. These count the columns that are cut from its
    /// first pixel and from its last.
    Number cut_first = 0;
    Number cut_last = 0;

    void for_each_field(auto visit) {
        visit("pixels", pixels);
        visit("terms", terms);
        visit("groups", groups);
        visit("origin", origin);
        visit("columns", columns);
        visit("panel_step", panel_step);
        visit("cut_first", cut_first);
        visit("cut_last", cut_last);
    }
};

using Loop = BasicLoop<int64_t>;
using LoopNest = BasicLoopNest<int64_t>;
using Sweep = BasicSweep<int64_t>;

/// A loop of one iteration gets zero strides, since its own are unused and may not fit 32 bits.
constexpr Loop loop_of(int64_t extent, int64_t source, int64_t weights, int64_t target, int64_t addend = 0) {
    return extent > 1 ? Loop{extent, {source, weights, target, addend}} : Loop{extent};
}

template <typename Number>
Number iterations(const BasicLoopNest<Number>& loops) {
    return loops[0].extent * loops[1].extent * loops[2].extent * loops[3].extent;
}

}  // namespace saltern::convolution
