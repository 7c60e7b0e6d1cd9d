#pragma once

// Deconvolution and convolution join the same two tensors by the same weights, in opposite directions. The
// small tensor is deconvolution's input and convolution's output; the large one is the other.

#include <array>
#include <cstdint>

#include "runtime/contract/description.h"
#include "saltern/convolution_params.h"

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

    friend bool operator==(const Axis&, const Axis&) = default;
};

enum class Pass { forward, backward_data, backward_weights };

struct OperatorKind {
    bool transposed;
    Pass pass;
};

/// winograd/front.h has the family's other operators.
inline constexpr auto operator_names = std::to_array<detail::Named<OperatorKind>>({
    {"deconvolution", {true, Pass::forward}},
    {"deconvolution_backward_data", {true, Pass::backward_data}},
    {"deconvolution_backward_weights", {true, Pass::backward_weights}},
    {"convolution", {false, Pass::forward}},
    {"convolution_backward_data", {false, Pass::backward_data}},
    {"convolution_backward_weights", {false, Pass::backward_weights}},
});

/// What a pass computes.
enum class Role {
    scatter,  ///< The large tensor: deconvolution, and convolution's data gradient.
    gather,   ///< The small one: convolution, and deconvolution's data gradient.
    weights,
};

/// Estimates multiply their sizes as doubles, which cannot overflow.
constexpr double real(int64_t size) {
    return static_cast<double>(size);
}

/// No piece has this many pixels along an axis, so a kernel can take it for any position further outside.
inline constexpr int64_t far_away = 1 << 30;

/// The steps of Winograd's method, each of which is also an operator. Every other problem is `whole`.
enum class WinogradStage { input, filter, product, output, whole };

/// A tile is the id of one of winograd/tile_shapes.h, or one of the two special values below. Winograd's own
/// operators have just these, whose ids are the sides of their outputs.
inline constexpr std::array tile_sizes = {2, 4, 6};
inline constexpr int any_tile = 0;  ///< The plan picks the cheapest.
inline constexpr int no_tile = 1;   ///< The convolution is summed directly, with no transforms.

/// The side of a tile in the transformed domain.
constexpr int alpha_of(int tile) {
    return tile + 2;
}

constexpr int64_t points_of(int tile) {
    return int64_t{alpha_of(tile)} * alpha_of(tile);
}

struct Formula {
    std::array<Axis, 3> axes;  ///< x, y and z, without their small and large extents.
    int tile;                  ///< The tile of a Winograd stage, or else `no_tile`.
    bool bias;
    bool addend;
    bool sum_after_activation;
    Activation::Kind activation;
    Activation::Kind input_activation;

    friend bool operator==(const Formula&, const Formula&) = default;
};

struct Spec {
    static Spec read(const Problem& problem);

    Problem problem;  ///< The problem in canonical form.
    bool transposed = false;
    Pass pass = Pass::forward;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    WeightsLayout weights_layout = WeightsLayout::torch;

    int rank = 0;                   ///< The number of spatial axes.
    std::array<Axis, 3> axes = {};  ///< z, y, x. Those that the problem lacks have extent 1.
    int64_t batch = 0;
    int64_t groups = 1;
    int64_t small_channels = 0;  ///< Both channel counts are per group.
    int64_t large_channels = 0;

    bool bias = false;
    float scale = 1;
    float sum = 0;
    bool sum_after_activation = false;
    Activation activation = {};
    Activation input_activation = {};
    bool allows_winograd = true;

    bool is_mirrored = false;  ///< See `mirrored`.

    /// A single stage's spec describes the convolution that it is part of. Sizes that the stage does not know
    /// are 1, and the product stage counts its tiles as the batch.
    WinogradStage stage = WinogradStage::whole;
    int tile = no_tile;  ///< The Winograd tile that the problem asks for.

    /// logical_axes.h has each tensor's logical axes.
    [[nodiscard]] detail::Description<Spec> description() const;
    [[nodiscard]] Formula formula() const;

    [[nodiscard]] Role role() const;

    /// The same layer on large images. A choice that is made for those holds for every size.
    [[nodiscard]] Spec on_large_images() const;

    /// Whether kernels can take its images where they lie.
    [[nodiscard]] bool has_plain_images() const { return type == DataType::f32 && layout == Layout::nhwc; }
    [[nodiscard]] bool copies_source() const {
        return !has_plain_images() || input_activation.kind != Activation::Kind::none;
    }

    /// With a stride of 1, a gather is a scatter by the reversed kernel. This returns that scatter.
    [[nodiscard]] Spec mirrored() const;

    // An image pass reads its source and writes its target. These count their channels in a group.
    [[nodiscard]] int64_t source_channels() const {
        return role() == Role::scatter ? small_channels : large_channels;
    }
    [[nodiscard]] int64_t target_channels() const {
        return role() == Role::scatter ? large_channels : small_channels;
    }

    [[nodiscard]] bool depthwise() const { return small_channels == 1 && large_channels == 1; }
    [[nodiscard]] int64_t taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }

    // These count the forward pass's channels, whichever pass this is.
    [[nodiscard]] int64_t in_channels() const {
        return groups * (transposed ? small_channels : large_channels);
    }
    [[nodiscard]] int64_t out_channels() const {
        return groups * (transposed ? large_channels : small_channels);
    }

    /// Returns how many Winograd tiles of that size there are along the batch, y and x.
    [[nodiscard]] Dims grid(int size) const;

    // These are physical shapes, in the order of the problem's layouts.
    [[nodiscard]] Dims small_shape() const;
    [[nodiscard]] Dims large_shape() const;
    [[nodiscard]] Dims weights_shape() const;
};

}  // namespace saltern::convolution
