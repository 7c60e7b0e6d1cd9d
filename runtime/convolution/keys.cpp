#include "runtime/convolution/keys.h"

#include <algorithm>
#include <tuple>

#include "runtime/problem/common_keys.h"

namespace saltern::convolution {
namespace {

using namespace detail;

bool any(const Dims& values) {
    return std::ranges::any_of(values, [](int64_t value) { return value != 0; });
}

}  // namespace

Placement read_placement(KeyReader& keys, int rank, bool transposed) {
    Placement placement;
    placement.stride = keys.per_axis({"stride", 1}, rank);
    placement.dilation = keys.per_axis({"dilation", 1}, rank);
    std::tie(placement.pad_begin, placement.pad_end) = read_padding(keys, rank);
    placement.auto_pad = keys.choice("auto_pad", auto_pad_names, AutoPad::none);
    if (placement.auto_pad != AutoPad::none && (any(placement.pad_begin) || any(placement.pad_end))) {
        keys.reject("auto_pad", "chooses the padding, so padding, pad_begin and pad_end must be 0");
    }
    if (!transposed) {
        return placement;
    }
    placement.output_padding = keys.per_axis({"output_padding", 0, 0}, rank);
    placement.output_shape = keys.per_axis({"output_shape", 0, keys.has("output_shape") ? 1 : 0}, rank);
    for (int axis = 0; axis < rank; ++axis) {
        if (placement.output_padding[axis] >= std::max(placement.stride[axis], placement.dilation[axis])) {
            keys.reject("output_padding", "must be below the larger of stride=", placement.stride[axis],
                        " and dilation=", placement.dilation[axis]);
        }
    }
    return placement;
}

WeightsLayout read_weights_layout(KeyReader& keys) {
    return keys.choice("weights_layout", weights_layout_names, WeightsLayout::torch);
}

}  // namespace saltern::convolution
