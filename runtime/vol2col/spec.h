#pragma once

#include <array>

#include "runtime/problem/range.h"
#include "saltern/problem.h"
#include "saltern/view.h"

namespace saltern::vol2col {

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

struct Spec {
    Problem problem;  ///< Canonical.
    bool backward = false;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    Dims shape = {};                ///< The volume's, logical.
    std::array<Axis, 3> axes = {};  ///< z, y, x. Those that the problem lacks have extent 1.
    bool accumulate = false;
    bool average = false;

    [[nodiscard]] int rank() const { return shape.rank() - 2; }
    [[nodiscard]] Dims col_shape() const;

    /// [N, C, phases..., cells...]
    [[nodiscard]] Dims lattice_shape() const;
};

/// Validates the problem.
Spec read_spec(const Problem& problem);

}  // namespace saltern::vol2col
