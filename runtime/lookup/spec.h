#pragma once

#include "runtime/contract/description.h"
#include "runtime/sampling/images.h"
#include "saltern/lookup.h"

namespace saltern::lookup {

using sampling::Size;

enum class Direction { forward, backward };

inline constexpr auto operator_names = std::to_array<detail::Named<Direction>>(
    {{"correlation_lookup", Direction::forward}, {"correlation_lookup_backward", Direction::backward}});

inline constexpr int64_t most_levels = 16;

struct Formula {
    int64_t radius;
    int64_t levels;
    int64_t axes;

    /// A pixel's samples on one level.
    [[nodiscard]] Size<int64_t> samples() const { return {axes == 2 ? 2 * radius + 1 : 1, 2 * radius + 1}; }
    /// The pixels of b that they lie between.
    [[nodiscard]] Size<int64_t> window() const { return {axes == 2 ? 2 * radius + 2 : 1, 2 * radius + 2}; }

    friend bool operator==(const Formula&, const Formula&) = default;
};

struct Spec : Formula {
    static Spec read(const Problem& problem);

    Problem problem;  ///< The problem in canonical form.
    bool backward = false;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    int64_t batch = 0;
    int64_t channels = 0;
    Size<int64_t> a = {};
    Size<int64_t> b = {};

    [[nodiscard]] detail::Description<Spec> description() const;
    [[nodiscard]] Formula formula() const { return *this; }

    /// The factor on each dot product.
    [[nodiscard]] float gain() const;

    /// The size of b on a level of its pyramid, which may be empty.
    [[nodiscard]] Size<int64_t> b_on(int64_t level) const {
        return {axes == 2 ? b.height >> level : b.height, b.width >> level};
    }

    /// a, b or the coordinates, as [n, c, y, x].
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> as_image(const BasicView<Pointer>& view) const {
        return sampling::planes_of(view, layout);
    }

    /// The result or its gradient, as [n, level, u, v, y, x]. u counts samples along x, and v along y.
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> by_samples(const BasicView<Pointer>& view) const {
        return detail::split_axis(detail::split_axis(as_image(view), 1, levels), 2, samples().width);
    }
};

}  // namespace saltern::lookup
