#pragma once

#include "runtime/convolution/piecewise_sum.h"
#include "runtime/convolution/winograd/tiled_image.h"

namespace saltern::convolution::winograd {

/// Computes the weights' gradient by Winograd's method. It is a correlation whose filter is the small image,
/// so that is cut into short filters. Their products add up in the transformed domain, and are transformed
/// back once.
class TiledGradient {
public:
    TiledGradient(const SweepSetup& setup, const AxisMappings& axes, const TileShape& shape);

    [[nodiscard]] std::string name() const { return name_of(*tiling_.shape); }
    [[nodiscard]] double scratch_elements() const;

    /// `result` is [large channels, z, y, x, small channels]. A transform would spread a NaN to other taps,
    /// so this writes nothing and returns false if it meets one.
    [[nodiscard]] bool compute(const Kernels& kernels, const ConstView& small, const ConstView& large,
                               const View& result) const;

private:
    void add_piece(const Kernels& kernels, const ConstView& small, const ConstView& large, const Box& piece,
                   const View& sums, bool is_first) const;
    [[nodiscard]] bool are_tame(const ConstView& sums) const;

    Tiling tiling_;
    Transforms transforms_;
    GemmShape gemm_;
    int64_t depth_;        // The large image's channels in all its phases.
    int64_t source_room_;  // The channels of one of its tiles in scratch.
    Dims sums_shape_;      // [points, depth, parts..., columns]
    PiecewiseSum sum_;
};

}  // namespace saltern::convolution::winograd
