#pragma once

// Deconvolution, convolution and their gradients. docs/convolution.md has the mathematics.

#include <array>
#include <optional>

#include "saltern/convolution_params.h"
#include "saltern/plan.h"

namespace saltern {

/// The problem that these parameters describe for a forward input like `x`.
Problem to_problem(const Operator& op, const ConvolutionParams& params, const TensorDesc& x);

extern const Operator deconvolution_operator;
extern const Operator deconvolution_backward_data_operator;
extern const Operator deconvolution_backward_weights_operator;
extern const Operator convolution_operator;
extern const Operator convolution_backward_data_operator;
extern const Operator convolution_backward_weights_operator;

/// The ready-made library's kernels, which serve all six operators.
Table convolution_implementations();

/// The optional inputs of a forward pass. Give those that its parameters ask for.
struct FusedInputs {
    std::optional<ConstView> bias = {};
    std::optional<ConstView> addend = {};  ///< May be the output itself.
    std::optional<ConstView> slopes = {};
};

namespace detail {

/// A gradient takes its forward's parameters, without an activation, and its forward's input.
template <const Operator& op>
class ConvolutionPlan : public Plan {
public:
    ConvolutionPlan(const Context& context, const ConvolutionParams& params, const TensorDesc& x,
                    const Table& table = convolution_implementations())
        : Plan(context, op, to_problem(op, params, x), table) {}
};

/// `weights` is null if they are packed.
Event run_convolution(const Plan& plan, const ConstView& image, const ConstView* weights,
                      const PackedWeights* packed, const FusedInputs& fused, const View& result);

}  // namespace detail

/// A forward pass, from x to y, or a data gradient, from the gradient of y to that of x.
template <const Operator& op>
class ImageConvolution : public detail::ConvolutionPlan<op> {
public:
    using detail::ConvolutionPlan<op>::ConvolutionPlan;

    Event run(const ConstView& image, const PackedWeights& weights, const View& result,
              const FusedInputs& fused = {}) const {
        return detail::run_convolution(*this, image, nullptr, &weights, fused, result);
    }

    /// Packs the weights for just this run, as suits training.
    Event run(const ConstView& image, const ConstView& weights, const View& result,
              const FusedInputs& fused = {}) const {
        return detail::run_convolution(*this, image, &weights, nullptr, fused, result);
    }
};

/// A weights' gradient overwrites its results, and does not add to them.
template <const Operator& op>
class WeightsGradient : public detail::ConvolutionPlan<op> {
public:
    using detail::ConvolutionPlan<op>::ConvolutionPlan;

    Event run(const ConstView& grad, const ConstView& x, const View& grad_weights) const {
        return Plan::run(std::array{grad, x}, {&grad_weights, 1});
    }

    Event run(const ConstView& grad, const ConstView& x, const View& grad_weights,
              const View& grad_bias) const {
        return Plan::run(std::array{grad, x}, std::array{grad_weights, grad_bias});
    }
};

using Deconvolution = ImageConvolution<deconvolution_operator>;
using DeconvolutionBackwardData = ImageConvolution<deconvolution_backward_data_operator>;
using DeconvolutionBackwardWeights = WeightsGradient<deconvolution_backward_weights_operator>;
using Convolution = ImageConvolution<convolution_operator>;
using ConvolutionBackwardData = ImageConvolution<convolution_backward_data_operator>;
using ConvolutionBackwardWeights = WeightsGradient<convolution_backward_weights_operator>;

}  // namespace saltern
