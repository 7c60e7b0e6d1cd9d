#pragma once

#include "runtime/contract/description.h"
#include "saltern/lrn.h"

namespace saltern::lrn {

inline constexpr auto region_names =
    std::to_array<detail::Named<LrnRegion>>({{"across", LrnRegion::across}, {"within", LrnRegion::within}});

inline constexpr auto even_window_names = std::to_array<detail::Named<EvenWindow>>(
    {{"onnx", EvenWindow::onnx}, {"torch", EvenWindow::torch}, {"onednn", EvenWindow::onednn}});

enum class Direction { forward, backward };

inline constexpr auto operator_names = std::to_array<detail::Named<Direction>>(
    {{"lrn", Direction::forward}, {"lrn_backward", Direction::backward}});

/// How far a window reaches along an axis, from the element that it is for.
template <typename Number>
struct BasicReach {
    Number before = 0;
    Number after = 0;

    [[nodiscard]] Number halo() const { return before + after; }

    void for_each_field(auto visit) {
        visit("before", before);
        visit("after", after);
    }

    friend bool operator==(const BasicReach&, const BasicReach&) = default;
};

using Reach = BasicReach<int64_t>;

struct Formula {
    std::array<Reach, 4> window;  ///< The reach along x, y, z and the channels, clipped to the tensor.
    float beta;
    bool workspace;

    // These are zero unless the channels come in blocks, whose last one may have surplus lanes.
    int block;
    int64_t blocked_channels;

    friend bool operator==(const Formula&, const Formula&) = default;
};

struct Spec {
    static Spec read(const Problem& problem);

    Problem problem;  ///< The problem in canonical form.
    bool backward = false;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    Dims shape = {};  ///< The logical shape, whatever the layout.
    LrnRegion region = LrnRegion::across;
    Reach reach = {};
    float scale = 0;  ///< The factor on a window's sum of squares.
    float beta = 0;
    float k = 0;
    bool workspace = false;

    /// Each tensor's logical axes are [N, C, z, y, x], or with blocks, [N, blocks, lanes, z, y, x].
    [[nodiscard]] detail::Description<Spec> description() const;
    [[nodiscard]] Formula formula() const;

    /// The window along an axis of that extent, as far as it can meet the tensor.
    [[nodiscard]] Reach reach_within(int64_t extent) const;

    /// With a single pixel, channels are innermost in either plain layout.
    [[nodiscard]] bool channels_innermost() const;

    /// The channels in a block of the layout, if windows cross those blocks, or else zero.
    [[nodiscard]] int crossed_block() const {
        return region == LrnRegion::across ? channel_block(layout) : 0;
    }
};

}  // namespace saltern::lrn
