#pragma once

// A row's transforms, as functions of views. The transformed domain is f32 [points, tiles, channels].

#include "runtime/convolution/kernels.h"
#include "runtime/core/scratch.h"
#include "runtime/problem/range.h"

namespace saltern::convolution::winograd {

using detail::Range;

/// Room for a block of tiles in the transformed domain.
class Domain {
public:
    Domain(detail::Run& run, int tile, int64_t tiles, int64_t channels);

    [[nodiscard]] const View& view() const { return view_; }

    static int64_t elements(int tile, int64_t tiles, int64_t channels);

private:
    detail::Scratch memory_;
    View view_;
};

class Transforms {
public:
    Transforms(const detail::Setup<Variant>& setup, int tile);

    [[nodiscard]] const Spec& spec() const { return spec_; }
    [[nodiscard]] int tile() const { return tile_; }
    [[nodiscard]] int64_t tiles() const { return grid_.elements(); }

    /// Pads a channel count, since kernels take at least one vector of channels.
    [[nodiscard]] int64_t widened(int64_t channels) const { return std::max(channels, least_channels_); }

    void copy(detail::Run& run, const ConstView& source, const View& target) const;

    void input(detail::Run& run, const ConstView& x, const Range& tiles, const View& domain) const;

    /// Transforms [3, 3, elements] into [points, elements]. There must be at least one vector of elements.
    void filter(detail::Run& run, const ConstView& taps, const View& points) const;

    /// `vectors` are the bias and the slopes.
    void output(detail::Run& run, const ConstView& domain, const ConstView& vectors, const Range& tiles,
                const View& y) const;

    /// Copies the bias and the slopes, which are the operator's last inputs, into `vectors` of [2, channels].
    void gather_vectors(detail::Run& run, std::span<const ConstView> optional_inputs,
                        const View& vectors) const;

private:
    /// Tiles are numbered through the batch, and a kernel takes a box of them: [N, y, x].
    template <typename Visit>
    void for_each_box(const Range& tiles, Visit visit) const;

    Spec spec_;
    Implementation row_;
    int tile_;
    Dims grid_;
    int64_t least_channels_;
    TransformSlots slots_;
};

}  // namespace saltern::convolution::winograd
