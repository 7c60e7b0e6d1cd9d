#pragma once

#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {

/// The attributes that convolutions, pools and Col2Im have in common, with a value for each spatial axis.
struct Window {
    /// Declines the node if its lists do not fit the kernel.
    Window(const Translation& node, const Dims& taps);

    [[nodiscard]] int64_t span(int axis) const { return (kernel[axis] - 1) * dilation[axis] + 1; }
    [[nodiscard]] bool is_same() const {
        return auto_pad == AutoPad::same_upper || auto_pad == AutoPad::same_lower;
    }

    Dims kernel;
    Dims stride;
    Dims dilation;
    Dims pad_begin;
    Dims pad_end;
    AutoPad auto_pad = AutoPad::none;
};

}  // namespace saltern::onnx
