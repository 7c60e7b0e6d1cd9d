#pragma once

#include "saltern/activation.h"
#include "saltern/dims.h"

namespace saltern {

enum class AutoPad { none, same_upper, same_lower, valid };

enum class WeightsLayout {
    /// Deconvolution's weights are [in, out / groups, kernel...], and convolution's are
    /// [out, in / groups, kernel...].
    torch,
    onednn,            ///< [groups, out / groups, in / groups, kernel...]
    onednn_ungrouped,  ///< [out, in, kernel...]
};

/// A list has a value for each spatial axis, or one for all. An empty one means the default.
struct ConvolutionParams {
    int64_t out_channels = 0;
    Dims kernel = {};
    Dims stride = {};
    Dims dilation = {};  ///< A dilation of 1 leaves no gaps.
    Dims padding = {};   ///< This pads both sides. Give either it or `pad_begin` and `pad_end`.
    Dims pad_begin = {};
    Dims pad_end = {};
    AutoPad auto_pad = AutoPad::none;
    Dims output_padding = {};  ///< Only deconvolution takes this and `output_shape`.
    Dims output_shape = {};
    int64_t groups = 1;
    WeightsLayout weights_layout = WeightsLayout::torch;

    // The result is activation(scale * (convolved + bias) + sum * addend).
    bool bias = false;
    float scale = 1;
    float sum = 0;
    Activation activation = {};
    bool sum_after_activation = false;  ///< Then it is activation(scale * (convolved + bias)) + sum * addend.
    Activation input_activation = {};   ///< This is applied to x before it is padded. It cannot be prelu.

    /// Allows Winograd's method where it is faster. It rounds differently from the plain sum.
    bool winograd = true;
};

}  // namespace saltern
