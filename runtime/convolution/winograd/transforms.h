#pragma once

// A row's transforms, as functions of views. Images are [N, z, y, x, C], and tiles [points, N, z, y, x, C].

#include "runtime/convolution/kernels.h"
#include "runtime/convolution/winograd/tiling.h"

namespace saltern::convolution::winograd {

/// Along z, y and x: the pixel with which a dense sequence begins, and its step. The counts are not used.
using Sampling = std::array<Range, 3>;

/// Rounds elements up to an odd number of cache lines. Points that far apart fall into different sets of the
/// cache.
int64_t odd_lines(int64_t elements);

// These say how tiles of that shape lie in scratch.
Dims tile_strides(const Dims& shape);
int64_t tiles_elements(const Dims& shape);
/// A bound on one point's elements, which cannot overflow.
double point_elements(const Dims& shape);

/// Tiles of that shape, in scratch from `start` on.
View tiles_at(View start, const Dims& shape);

class Transforms {
public:
    /// A transform's own operator has `lone_transform` as its slots.
    Transforms(const detail::Setup<Variant>& setup, const TileShape& shape, int main_axis = 2);

    /// A CPU's kernels take at least a vector of channels.
    [[nodiscard]] int64_t least_channels() const { return least_channels_; }

    /// Each patch starts `outputs` samples after the one before. Samples outside the image are zero.
    void input(detail::Run& run, const ConstView& image, const Sampling& from, int outputs,
               const View& tiles) const;

    /// The patches do not overlap.
    void filter(detail::Run& run, const ConstView& taps, const Sampling& from, const View& tiles) const;

    /// Samples outside the target are left out.
    void output(detail::Run& run, const ConstView& tiles, const Sampling& to, const View& target,
                const std::optional<ConstView>& addend, const PostOps& post_ops) const;

private:
    void expand(detail::Run& run, KernelSlot<InputArguments> kernel, ConstView image, const Sampling& from,
                int step, const View& tiles) const;

    /// These exchange the main axis with x.
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> main_axis_as_x(const BasicView<Pointer>& image) const;
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> as_patches(const BasicView<Pointer>& tiles) const;
    [[nodiscard]] int kernel_axis(int axis) const;

    Implementation row_;
    const TileShape* shape_;
    int main_axis_;
    int64_t least_channels_;
    TransformSlots slots_;
};

}  // namespace saltern::convolution::winograd
