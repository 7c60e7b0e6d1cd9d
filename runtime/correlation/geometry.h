#pragma once

// Correlation's one general definition, shared by its generators and its launcher.

#include <array>
#include <cstdint>
#include <cstdlib>

#include "runtime/problem/arithmetic.h"
#include "saltern/activation.h"
#include "saltern/problem.h"
#include "saltern/view.h"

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
};

using Axis = BasicAxis<int64_t>;

template <typename Int>
struct AxisField {
    const char* name;
    Int BasicAxis<Int>::* member;
};

/// The order in which kernels take an axis.
template <typename Int>
constexpr auto axis_fields = std::to_array<AxisField<Int>>({
    {"input", &BasicAxis<Int>::input},
    {"output", &BasicAxis<Int>::output},
    {"window", &BasicAxis<Int>::window},
    {"dilation", &BasicAxis<Int>::dilation},
    {"stride", &BasicAxis<Int>::stride},
    {"origin", &BasicAxis<Int>::origin},
    {"first", &BasicAxis<Int>::first},
    {"count", &BasicAxis<Int>::count},
    {"step", &BasicAxis<Int>::step},
    {"pitch", &BasicAxis<Int>::pitch},
});

/// A bound on every position along the axis. Kernels add its terms in whatever order Halide likes.
inline double reach_of(const Axis& axis) {
    const auto times = [](int64_t count, int64_t gap) {
        return static_cast<double>(count) * static_cast<double>(std::abs(gap));
    };
    return times(axis.output - 1, axis.stride) + times(axis.window - 1, axis.dilation) +
           times(axis.count - 1, axis.step) + times(1, axis.origin) + times(1, axis.first) +
           times(1, axis.input);
}

/// A tile may overhang the outputs and the displacements by this many, and 32 bits must leave room for that.
inline constexpr int64_t max_overhang = 512;
inline constexpr int64_t max_reach = detail::max_extent - 2 * max_overhang;

enum class Metric { product, difference };

struct Geometry {
    int64_t batch = 0;
    int64_t groups = 1;
    int64_t channels = 1;  ///< In each group.
    Axis y;
    Axis x;
    float scale = 1;
    Metric metric = Metric::product;

    [[nodiscard]] bool pointwise() const { return y.window == 1 && x.window == 1; }
    [[nodiscard]] int64_t image_elements() const { return batch * groups * channels * y.input * x.input; }
};

enum class Pass { forward, data1, data2 };

/// Which of the group, vertical and horizontal displacement axes a convention's output shows.
enum class CostAxes {
    merged,  ///< Ph * Pw
    patch,   ///< Ph, Pw
    stereo,  ///< G, Pw
    all,     ///< G, Ph, Pw
};

/// A valid problem. Steps are positive: a convention that counts the other way reverses the output's axis.
struct Spec {
    Problem problem;
    Pass pass = Pass::forward;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
    Activation activation = {};
    Geometry geometry = {};
    CostAxes cost_axes = CostAxes::all;
    bool reversed_y = false;
    bool reversed_x = false;
};

/// Validates the problem, and translates its convention.
Spec read_spec(const Problem& problem);

/// Physical shapes.
Dims image_shape(const Spec& spec);
Dims cost_shape(const Spec& spec);

}  // namespace saltern::correlation
