#pragma once

// Correlation (cost volumes) and its gradients. docs/correlation.md has the mathematics.

#include <array>

#include "saltern/activation.h"
#include "saltern/plan.h"

namespace saltern {

/// A value for each image axis. One number serves both.
struct PerAxis {
    int y;
    int x;

    // NOLINTNEXTLINE(google-explicit-constructor): lets callers write `.stride = 2`.
    PerAxis(int both) : y(both), x(both) {}
    PerAxis(int vertical, int horizontal) : y(vertical), x(horizontal) {}
};

/// Each library's convention, with its own argument names and defaults.
namespace convention {

struct MegEngine {
    int kernel_size = 1;
    int max_displacement = 1;
    int stride1 = 1;
    int stride2 = 1;
    int pad_size = 0;
    bool is_multiply = true;
    Activation activation = {};
};

struct FlowNet2 {
    int kernel_size = 1;
    int max_displacement = 1;
    int stride1 = 1;
    int stride2 = 1;
    int pad_size = 0;
    bool is_multiply = true;
    Activation activation = {};
};

/// The convention of the spatial-correlation-sampler package.
struct Sampler {
    PerAxis kernel_size = 1;
    PerAxis patch_size = 1;
    PerAxis stride = 1;
    PerAxis padding = 0;
    PerAxis dilation = 1;
    PerAxis dilation_patch = 1;
    Activation activation = {};
};

struct Mmcv {
    PerAxis kernel_size = 1;
    PerAxis max_displacement = 1;
    PerAxis stride = 1;
    PerAxis padding = 0;
    PerAxis dilation = 1;
    PerAxis dilation_patch = 1;
    Activation activation = {};
};

struct Stereo {
    int disparities = 0;
    int groups = 1;
    int kernel_size = 1;
    bool is_multiply = true;
    Activation activation = {};
};

/// The definition of which the others are presets.
struct General {
    PerAxis output = 0;
    PerAxis window = 1;
    PerAxis dilation = 1;
    PerAxis stride = 1;
    PerAxis origin = 0;
    PerAxis first = 0;
    PerAxis count = 1;
    PerAxis step = 1;
    int groups = 1;
    float scale = 1;
    bool is_multiply = true;
    Activation activation = {};
};

/// The problem that these parameters describe for inputs like `images`.
Problem to_problem(const Operator& op, const MegEngine& params, const TensorDesc& images);
Problem to_problem(const Operator& op, const FlowNet2& params, const TensorDesc& images);
Problem to_problem(const Operator& op, const Sampler& params, const TensorDesc& images);
Problem to_problem(const Operator& op, const Mmcv& params, const TensorDesc& images);
Problem to_problem(const Operator& op, const Stereo& params, const TensorDesc& images);
Problem to_problem(const Operator& op, const General& params, const TensorDesc& images);

}  // namespace convention

extern const Operator correlation_operator;
extern const Operator correlation_backward_data1_operator;
extern const Operator correlation_backward_data2_operator;

/// The ready-made library's kernels. A program that passes its own table to each plan links none of them.
Table correlation_implementations();
Table correlation_backward_implementations();

class Correlation : public Plan {
public:
    template <typename Convention = convention::MegEngine>
    Correlation(const Context& context, const Convention& params, const TensorDesc& images,
                const Table& table = correlation_implementations())
        : Plan(context, correlation_operator, to_problem(correlation_operator, params, images), table) {}

    Event run(const ConstView& a, const ConstView& b, const View& out) const {
        return Plan::run(std::array{a, b}, {&out, 1});
    }

    /// This form is for prelu, which takes a slope for each output channel.
    Event run(const ConstView& a, const ConstView& b, const ConstView& slopes, const View& out) const {
        return Plan::run(std::array{a, b, slopes}, {&out, 1});
    }
};

/// A gradient takes its forward's parameters, without an activation.
template <const Operator& op>
class CorrelationBackward : public Plan {
public:
    template <typename Convention = convention::MegEngine>
    CorrelationBackward(const Context& context, const Convention& params, const TensorDesc& images,
                        const Table& table = correlation_backward_implementations())
        : Plan(context, op, to_problem(op, params, images), table) {}

    /// `grad` is the gradient of the forward's output. `result` is overwritten.
    Event run(const ConstView& grad, const ConstView& a, const ConstView& b, const View& result) const {
        return Plan::run(std::array{grad, a, b}, {&result, 1});
    }
};

using CorrelationBackwardData1 = CorrelationBackward<correlation_backward_data1_operator>;
using CorrelationBackwardData2 = CorrelationBackward<correlation_backward_data2_operator>;

}  // namespace saltern
