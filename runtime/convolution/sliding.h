#pragma once

// The sliding kernel serves depthwise layers, and narrow groups with as many outputs as inputs. Its lanes are
// adjacent channels as they lie in the image, so it needs no copy, even of an image that is padded.
//
//     target[pixel, c] = the post-ops of the sum of source[pixel + tap, turned(c, t)] * weights[tap, t, c]
//
// The sum is over the taps, and over the turns t of a group: turned(c, t) is t channels after c, going round
// within c's group. So a term shuffles a vector that is already loaded.

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/convolution/spec.h"
#include "runtime/problem/targets.h"

namespace saltern::convolution {

/// Along one axis, target i and tap k read the source at `first + i * stride + k * tap_step`.
template <typename Number>
struct BasicSlideAxis {
    Number first = 0;
    Number stride = 1;
    Number taps = 1;
    Number tap_step = 1;
    Number extent = 1;       ///< The source's.
    Number source_step = 0;  ///< How far a pixel moves in the source, and a tap in the weights.
    Number weights_step = 0;

    void for_each_field(auto visit) {
        visit("first", first);
        visit("stride", stride);
        visit("taps", taps);
        visit("tap_step", tap_step);
        visit("extent", extent);
        visit("source_step", source_step);
        visit("weights_step", weights_step);
    }
};

template <typename Number>
struct BasicSlide {
    std::array<BasicSlideAxis<Number>, 3> axes = {};  ///< x, y and z.
    Number image_step = 0;
    Number source_origin = 0;
    Number weights_origin = 0;
    Number tiles_per_task = 1;  ///< Along y.

    void for_each_field(auto visit) {
        visit("axes", axes);
        visit("image_step", image_step);
        visit("source_origin", source_origin);
        visit("weights_origin", weights_origin);
        visit("tiles_per_task", tiles_per_task);
    }
};

/// Each of these has a kernel. With its taps known, that loads a source pixel once for all of them.
struct SlidingWindow {
    int group = 1;
    int taps = 0;  ///< Along x. Zero stands for any taps, stride and dilation.
    int stride = 0;
    bool square = false;  ///< Whether y has the same taps and stride.

    // The kernel's tile is one vector of channels by this many pixels of this many rows.
    [[nodiscard]] int tile_pixels() const { return square ? 4 : 8; }
    [[nodiscard]] int tile_rows(const detail::TargetInfo& target) const {
        return !square ? 1 : stride == 1 && target.registers > 16 ? 4 : 2;
    }
};

// A problem takes the first that fits it, and the last of a group's fits every one. Two and four taps are
// those of a deconvolution that doubles an image, and of its gradient.
inline constexpr auto sliding_windows = std::to_array<SlidingWindow>({
    {1, 3, 1, true},
    {1, 3, 2, true},
    {1, 2, 1, true},
    {1, 4, 2, true},
    {1, 3, 1},
    {1, 5, 1},
    {1, 5, 2},
    {1, 7, 1},
    {1, 7, 2},
    {1},
    {2, 3, 1},
    {2},
    {4, 3, 1},
    {4, 3, 2},
    {4},
    {8, 3, 1},
    {8, 3, 2},
    {8},
});

/// Along a dilated row, the pixels that are a dilation apart make a row of their own with dense taps. Returns
/// how many such rows the kernel is given in its place, which is 1 if they would be too short to gain.
int64_t interleaved_rows(const Spec& spec);

/// Returns the index of the problem's window, or nothing if it cannot slide.
std::optional<size_t> sliding_window_for(const Spec& spec, const detail::TargetInfo& target);

}  // namespace saltern::convolution
