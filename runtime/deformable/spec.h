#pragma once

#include "runtime/contract/description.h"
#include "runtime/sampling/images.h"
#include "saltern/deformable.h"

namespace saltern::deformable {

enum class Direction { forward, backward };

inline constexpr auto operator_names =
    std::to_array<detail::Named<Direction>>({{"deformable_convolution", Direction::forward},
                                             {"deformable_convolution_backward", Direction::backward}});

/// Before its offset moves it, tap k of output i lies at `i * stride + k * dilation - pad`.
struct Taps {
    int64_t count;
    int64_t stride;
    int64_t dilation;
    int64_t pad;

    friend bool operator==(const Taps&, const Taps&) = default;
};

struct Formula {
    Taps down;
    Taps across;
    int64_t groups;
    int64_t offset_groups;
    bool bias;
    bool mask;

    friend bool operator==(const Formula&, const Formula&) = default;
};

struct Spec : Formula {
    static Spec read(const Problem& problem);

    Problem problem;  ///< The problem in canonical form.
    bool backward = false;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    WeightsLayout weights_layout = WeightsLayout::torch;
    int64_t batch = 0;
    int64_t in_channels = 0;  ///< Both count the channels of all groups.
    int64_t out_channels = 0;
    sampling::Size<int64_t> input = {};
    sampling::Size<int64_t> output = {};

    [[nodiscard]] detail::Description<Spec> description() const;
    [[nodiscard]] Formula formula() const { return *this; }

    [[nodiscard]] int64_t taps() const { return down.count * across.count; }

    // These put a tensor on its logical axes, where f counts offset groups and g groups.

    /// [n, c, y, x]
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> as_image(const BasicView<Pointer>& view) const {
        return sampling::planes_of(view, layout);
    }

    /// [n, f, tap, part, y, x]. An offset's parts are y and x, and a mask has one.
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> by_taps(const BasicView<Pointer>& view) const {
        return detail::split_axis(detail::split_axis(as_image(view), 1, offset_groups), 2, taps());
    }

    /// [g, o, c, j, i]
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> as_weights(const BasicView<Pointer>& view) const {
        return weights_layout == WeightsLayout::onednn ? view : detail::split_axis(view, 0, groups);
    }
};

}  // namespace saltern::deformable
