#pragma once

// Deconvolution and convolution join the same two tensors by the same weights, in opposite directions. The
// small tensor is deconvolution's input and convolution's output; the large one is the other.

#include <array>
#include <cstdint>

#include "saltern/convolution_params.h"
#include "saltern/problem.h"
#include "saltern/view.h"

namespace saltern::convolution {

/// Tap k joins position i of the small tensor to position `i * stride + k * dilation - pad` of the large one.
struct Axis {
    int64_t small = 1;
    int64_t large = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad = 0;

    [[nodiscard]] int64_t span() const { return dilation * (kernel - 1) + 1; }
};

enum class Pass { forward, backward_data, backward_weights };

/// What a pass computes.
enum class Role {
    scatter,  ///< The large tensor: deconvolution, and convolution's data gradient.
    gather,   ///< The small one: convolution, and deconvolution's data gradient.
    weights,
};

struct Spec {
    Problem problem;  ///< Canonical.
    bool transposed = false;
    Pass pass = Pass::forward;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    WeightsLayout weights_layout = WeightsLayout::torch;

    int rank = 0;                   ///< Spatial axes.
    std::array<Axis, 3> axes = {};  ///< z, y, x. Those that the problem lacks have extent 1.
    int64_t batch = 0;
    int64_t groups = 1;
    int64_t small_channels = 0;  ///< In a group.
    int64_t large_channels = 0;

    bool bias = false;
    float scale = 1;
    float sum = 0;
    Activation activation = {};

    [[nodiscard]] Role role() const;
    [[nodiscard]] bool depthwise() const { return small_channels == 1 && large_channels == 1; }
    [[nodiscard]] int64_t taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }

    /// Of the forward pass.
    [[nodiscard]] int64_t out_channels() const {
        return groups * (transposed ? large_channels : small_channels);
    }

    // Physical.
    [[nodiscard]] Dims small_shape() const;
    [[nodiscard]] Dims large_shape() const;
    [[nodiscard]] Dims weights_shape() const;
};

/// Of an operator's name.
bool is_transposed(const Problem& problem);
Pass pass_of(const Problem& problem);

/// Validates the problem.
Spec read_spec(const Problem& problem);

}  // namespace saltern::convolution
