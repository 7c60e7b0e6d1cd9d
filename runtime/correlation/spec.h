#pragma once

// Every convention of correlation comes down to one geometry.

#include <array>
#include <cstdint>
#include <cstdlib>

#include "runtime/contract/description.h"
#include "runtime/problem/range.h"
#include "saltern/activation.h"

namespace saltern::correlation {

/// Along one axis, output o, window tap i and displacement d pair
///
///     a[p]  with  b[p + first + d * step * pitch],  where  p = origin + (o * stride + i * dilation) * pitch.
///
/// A problem has pitch 1. A kernel may be given a coarser lattice, and then skips the pixels between.
/// `Int` is an integer on the host and a Halide expression in a generator.
template <typename Int>
struct BasicAxis {
    Int input = 1;
    Int output = 1;
    Int window = 1;
    Int dilation = 1;
    Int stride = 1;
    Int origin = 0;
    Int first = 0;
    Int count = 1;
    Int step = 1;
    Int pitch = 1;

    void for_each_field(auto visit) {
        visit("input", input);
        visit("output", output);
        visit("window", window);
        visit("dilation", dilation);
        visit("stride", stride);
        visit("origin", origin);
        visit("first", first);
        visit("count", count);
        visit("step", step);
        visit("pitch", pitch);
    }

    friend bool operator==(const BasicAxis&, const BasicAxis&) = default;
};

using Axis = BasicAxis<int64_t>;

/// A bound on every position along the axis. Kernels add its terms in whatever order Halide likes.
inline double reach_of(const Axis& axis) {
    const auto times = [](int64_t count, int64_t gap) {
        return static_cast<double>(count) * static_cast<double>(std::abs(gap));
    };
    return times(axis.output - 1, axis.stride) + times(axis.window - 1, axis.dilation) +
           times(axis.count - 1, axis.step) + times(1, axis.origin) + times(1, axis.first) +
           times(1, axis.input);
}

/// The axis on the coarsest lattice that holds all its windows, with every n-th displacement, for the
/// lowest n that keeps them on that lattice too. `count` is left as it was.
Axis on_lattice(const Axis& axis);

/// Returns the n of `on_lattice`: the number of interleaved sets that the displacements fall into.
int64_t interleave(const Axis& axis);

/// A tile may overhang the outputs and the displacements by this many, and 32 bits must leave room for that.
inline constexpr int64_t max_overhang = 512;
inline constexpr int64_t max_reach = detail::max_extent - 2 * max_overhang;

enum class Metric {
    product,
    difference,
    either,  ///< Only a variant has this: its kernel chooses at run time.
};

/// Returns the positions of a at which a pair can add anything. A product needs a pixel of a there, and a
/// difference needs a pixel of either image.
detail::Range live_positions(const Axis& axis, Metric metric);

struct Geometry {
    int64_t batch = 0;
    int64_t groups = 1;
    int64_t channels = 1;  ///< The channels in each group.
    Axis y;
    Axis x;
    float scale = 1;
    Metric metric = Metric::product;

    [[nodiscard]] bool pointwise() const { return y.window == 1 && x.window == 1; }
    [[nodiscard]] int64_t image_elements() const { return batch * groups * channels * y.input * x.input; }
};

enum class Pass { forward, data1, data2 };

inline constexpr auto operator_names =
    std::to_array<detail::Named<Pass>>({{"correlation", Pass::forward},
                                        {"correlation_backward_data1", Pass::data1},
                                        {"correlation_backward_data2", Pass::data2}});

struct Formula {
    Axis x;  ///< Both axes leave out the input's and the output's extents.
    Axis y;
    Metric metric;
    Activation::Kind activation;

    friend bool operator==(const Formula&, const Formula&) = default;
};

/// Which of the group, vertical and horizontal displacement axes a convention's output shows.
enum class CostAxes {
    merged,  ///< U * V
    patch,   ///< U, V
    stereo,  ///< G, V
    all,     ///< G, U, V
};

/// A valid problem. Steps are positive: a convention that counts the other way reverses the output's axis.
struct Spec {
    /// Validates the problem, and translates its convention.
    static Spec read(const Problem& problem);

    Problem problem;
    Pass pass = Pass::forward;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    Activation activation = {};
    Geometry geometry = {};
    CostAxes cost_axes = CostAxes::all;
    bool reversed_y = false;
    bool reversed_x = false;
    /// Whether the geometry's x is the tensors' y, and the reverse. Only a launcher sets it.
    bool transposed = false;

    /// runtime/correlation/logical_axes.h has each tensor's logical axes.
    [[nodiscard]] detail::Description<Spec> description() const;
    [[nodiscard]] Formula formula() const;
};

}  // namespace saltern::correlation
