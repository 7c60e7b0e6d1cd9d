#pragma once

// Deformable convolution and its gradients. docs/deformable.md has the mathematics.

#include <optional>

#include "saltern/convolution_params.h"
#include "saltern/plan.h"

namespace saltern {

/// A list has a value for y and one for x, or one for both. An empty one means the default.
struct DeformableParams {
    int64_t out_channels = 0;
    Dims kernel = {};
    Dims stride = {};
    Dims dilation = {};
    Dims padding = {};  ///< This pads both sides. Give either it or `pad_begin` and `pad_end`.
    Dims pad_begin = {};
    Dims pad_end = {};
    AutoPad auto_pad = AutoPad::none;
    int64_t groups = 1;
    int64_t offset_groups = 1;
    WeightsLayout weights_layout = WeightsLayout::torch;
    bool bias = false;
    bool mask = false;
};

/// The problem that these parameters describe for a forward input like `x`.
Problem to_problem(const Operator& op, const DeformableParams& params, const TensorDesc& x);

extern const Operator deformable_convolution_operator;
extern const Operator deformable_convolution_backward_operator;

/// The ready-made library's kernels, which serve both operators.
Table deformable_implementations();

/// Give `bias` and `mask` if the parameters ask for them.
struct DeformableInputs {
    ConstView x;
    ConstView offset;
    std::optional<ConstView> bias = {};
    std::optional<ConstView> mask = {};
};

/// Each is overwritten, and not added to.
struct DeformableGradients {
    View x;
    View offset;
    View weights;
    std::optional<View> bias = {};
    std::optional<View> mask = {};
};

class DeformableConvolution : public Plan {
public:
    DeformableConvolution(const Context& context, const DeformableParams& params, const TensorDesc& x,
                          const Table& table = deformable_implementations())
        : Plan(context, deformable_convolution_operator,
               to_problem(deformable_convolution_operator, params, x), table) {}

    Event run(const DeformableInputs& inputs, const PackedWeights& weights, const View& y) const;

    /// Packs the weights for just this run, as suits training.
    Event run(const DeformableInputs& inputs, const ConstView& weights, const View& y) const;
};

class DeformableConvolutionBackward : public Plan {
public:
    DeformableConvolutionBackward(const Context& context, const DeformableParams& params, const TensorDesc& x,
                                  const Table& table = deformable_implementations())
        : Plan(context, deformable_convolution_backward_operator,
               to_problem(deformable_convolution_backward_operator, params, x), table) {}

    /// No gradient depends on the bias, so that of `inputs` is ignored.
    Event run(const ConstView& grad, const DeformableInputs& inputs, const ConstView& weights,
              const DeformableGradients& gradients) const;
};

}  // namespace saltern
