#include "apps/onnxruntime/nodes/window.h"

#include <algorithm>

namespace saltern::onnx {

Window::Window(const Translation& node, const Dims& taps) : kernel(taps) {
    const auto axes = static_cast<size_t>(kernel.rank());
    Translation::require(axes >= 1 && axes <= 3, "it has ", axes, " spatial axes");
    const auto list = [&](const std::string& key, size_t count, int64_t least) {
        std::vector<int64_t> values = node->list(key);
        values.resize(values.empty() ? count : values.size(), least);
        Translation::require(values.size() == count && std::ranges::min(values) >= least &&
                                 std::ranges::max(values) <= detail::max_extent,
                             "its ", key, " are not valid");
        return values;
    };
    stride = dims_of(list("strides", axes, 1));
    dilation = dims_of(list("dilations", axes, 1));
    const std::vector<int64_t> pads = list("pads", 2 * axes, 0);
    pad_begin = dims_of(std::span(pads).first(axes));
    pad_end = dims_of(std::span(pads).last(axes));

    const auto padding = node->attribute<std::string>("auto_pad", "NOTSET");
    auto_pad = padding == "SAME_UPPER"   ? AutoPad::same_upper
               : padding == "SAME_LOWER" ? AutoPad::same_lower
                                         : AutoPad::none;
    Translation::require(
        padding == "NOTSET" || ((is_same() || padding == "VALID") && std::ranges::max(pads) == 0),
        "its padding is not valid");
    for (int axis = 0; axis < kernel.rank(); ++axis) {
        Translation::require(kernel[axis] >= 1 && kernel[axis] <= detail::max_extent,
                             "its kernel is not valid");
        Translation::require(!is_same() || stride[axis] <= span(axis),
                             "ONNX Runtime has its own rule for SAME padding with so long a stride");
    }
}

}  // namespace saltern::onnx
