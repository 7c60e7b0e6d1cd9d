#pragma once

#include "saltern/activation.h"
#include "saltern/dims.h"

namespace saltern {

enum class AutoPad { none, same_upper, same_lower, valid };

enum class WeightsLayout {
    torch,   ///< Deconvolution's are [in, out / groups, kernel...], convolution's [out, in / groups,
             ///< kernel...].
    onednn,  ///< [groups, out / groups, in / groups, kernel...]
    onednn_ungrouped,  ///< [out, in, kernel...]
};

/// A list has a value for each spatial axis, or one for all. An empty one means the default.
struct ConvolutionParams {
    int64_t out_channels = 0;
    Dims kernel = {};
    Dims stride = {};
    Dims dilation = {};  ///< 1 is dense.
    Dims padding = {};   ///< On both sides; or else the next two.
    Dims pad_begin = {};
    Dims pad_end = {};
    AutoPad auto_pad = AutoPad::none;
    Dims output_padding = {};  ///< Only for deconvolution, as is the next.
    Dims output_shape = {};
    int64_t groups = 1;
    WeightsLayout weights_layout = WeightsLayout::torch;

    // The result is activation(scale * (convolved + bias) + sum * addend).
    bool bias = false;
    float scale = 1;
    float sum = 0;
    Activation activation = {};
};

}  // namespace saltern
