#pragma once

// These keys place the kernel on the image. They are read both to validate and to complete a problem.

#include "runtime/convolution/spec.h"
#include "runtime/problem/key_reader.h"

namespace saltern::convolution {

inline constexpr auto auto_pad_names =
    std::to_array<detail::Named<AutoPad>>({{"notset", AutoPad::none},
                                           {"same_upper", AutoPad::same_upper},
                                           {"same_lower", AutoPad::same_lower},
                                           {"valid", AutoPad::valid}});

inline constexpr auto weights_layout_names =
    std::to_array<detail::Named<WeightsLayout>>({{"torch", WeightsLayout::torch},
                                                 {"onednn", WeightsLayout::onednn},
                                                 {"onednn_ungrouped", WeightsLayout::onednn_ungrouped}});

/// A value for each spatial axis.
struct Placement {
    Dims stride;
    Dims dilation;
    Dims pad_begin;
    Dims pad_end;
    Dims output_padding;
    Dims output_shape;  ///< Zero where it is not given.
    AutoPad auto_pad = AutoPad::none;

    [[nodiscard]] bool same() const {
        return auto_pad == AutoPad::same_upper || auto_pad == AutoPad::same_lower;
    }
};

Placement read_placement(detail::KeyReader& keys, int rank, bool transposed);
WeightsLayout read_weights_layout(detail::KeyReader& keys);

}  // namespace saltern::convolution
