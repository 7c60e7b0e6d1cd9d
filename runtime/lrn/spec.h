#pragma once

#include "runtime/problem/names.h"
#include "saltern/lrn.h"

namespace saltern::lrn {

inline constexpr auto region_names =
    std::to_array<detail::Named<LrnRegion>>({{"across", LrnRegion::across}, {"within", LrnRegion::within}});

inline constexpr auto even_window_names = std::to_array<detail::Named<EvenWindow>>(
    {{"onnx", EvenWindow::onnx}, {"torch", EvenWindow::torch}, {"onednn", EvenWindow::onednn}});

/// How far a window reaches along an axis, from the element that it is for.
struct Reach {
    int64_t before = 0;
    int64_t after = 0;

    [[nodiscard]] int64_t halo() const { return before + after; }
    friend bool operator==(const Reach&, const Reach&) = default;
};

/// Kernels' tensors have the axes x, y, z, w and n, innermost first. A window may lie along all but n.
inline constexpr int kernel_rank = 5;
inline constexpr int window_rank = 4;

struct Spec {
    Problem problem;  ///< Canonical.
    bool backward = false;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    Dims shape = {};  ///< Logical.
    LrnRegion region = LrnRegion::across;
    Reach reach = {};
    float scale = 0;  ///< Of a window's sum of squares.
    float beta = 0;
    float k = 0;
    bool workspace = false;

    /// With a single pixel, channels are innermost in either plain layout.
    [[nodiscard]] bool channels_innermost() const;

    /// The channels in a block of the layout, if windows cross those blocks, or else zero.
    [[nodiscard]] int crossed_block() const {
        return region == LrnRegion::across ? channel_block(layout) : 0;
    }

    /// The extent of each kernel axis that the window lies along, and zero for the others. Where windows
    /// cross blocks, x counts channels.
    [[nodiscard]] std::array<int64_t, window_rank> window_extents() const;

    /// Along each kernel axis, as far as it can meet the tensor.
    [[nodiscard]] std::array<Reach, window_rank> window() const;
};

/// Validates the problem.
Spec read_spec(const Problem& problem);

}  // namespace saltern::lrn
