#pragma once

#include <array>

#include "runtime/contract/description.h"
#include "runtime/contract/view_algebra.h"

namespace saltern::vol2col {

enum class Direction { to_col, to_vol };

inline constexpr auto operator_names =
    std::to_array<detail::Named<Direction>>({{"vol2col", Direction::to_col}, {"col2vol", Direction::to_vol}});

/// Tap k of output o is the volume's position `o * stride + k * dilation - pad`.
struct Axis {
    int64_t extent = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad = 0;
    int64_t outputs = 1;
    detail::Range range = {};  ///< The outputs that col holds.

    /// Kernels see the volume as a lattice: position `cell * stride + phase` is at (cell, phase). A tap's
    /// positions are then adjacent.
    [[nodiscard]] int64_t phases() const { return std::min(stride, extent); }
    [[nodiscard]] int64_t cells() const { return detail::ceil_div(extent, stride); }
};

struct Formula {
    /// Tap k of the o-th output in col is the volume's position `(first + o) * stride + k * dilation - pad`.
    struct Window {
        int64_t kernel;
        int64_t stride;
        int64_t dilation;
        int64_t pad;
        int64_t first;
        int64_t all_outputs;  ///< Col may hold only some. This is zero unless the problem averages.

        friend bool operator==(const Window&, const Window&) = default;
    };

    std::array<Window, 3> windows;  ///< Along x, y and z.
    bool accumulate;
    bool average;

    friend bool operator==(const Formula&, const Formula&) = default;
};

struct Spec {
    static Spec read(const Problem& problem);

    Problem problem;  ///< The problem in canonical form.
    bool backward = false;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    Dims shape = {};                ///< The volume's logical shape.
    std::array<Axis, 3> axes = {};  ///< z, y, x. Those that the problem lacks have extent 1.
    bool accumulate = false;
    bool average = false;

    /// A volume's logical axes are [N, C, z, y, x]. Col's are
    /// [N, C, taps..., outputs...], with three of each.
    [[nodiscard]] detail::Description<Spec> description() const;
    [[nodiscard]] Formula formula() const;

    [[nodiscard]] int rank() const { return shape.rank() - 2; }
    [[nodiscard]] Dims col_shape() const;

    /// [N, C, phases..., cells...]
    [[nodiscard]] Dims lattice_shape() const;
};

template <typename Pointer>
BasicView<Pointer> as_volume(const Spec& spec, BasicView<Pointer> view) {
    return detail::channels_first(view, spec.layout);
}

template <typename Pointer>
BasicView<Pointer> as_columns(const Spec& spec, BasicView<Pointer> view) {
    const int missing = 3 - spec.rank();
    view = detail::with_rank(view, view.shape.rank() + missing, 2 + spec.rank());
    return detail::with_rank(view, view.shape.rank() + missing, 2);
}

}  // namespace saltern::vol2col
