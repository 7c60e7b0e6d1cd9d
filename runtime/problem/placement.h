#pragma once

// The keys that place a convolution's kernel on its image. They are read both to validate and to complete a
// problem.

#include "runtime/problem/common_keys.h"
#include "saltern/convolution_params.h"

namespace saltern::detail {

inline constexpr auto auto_pad_names = std::to_array<Named<AutoPad>>({{"notset", AutoPad::none},
                                                                      {"same_upper", AutoPad::same_upper},
                                                                      {"same_lower", AutoPad::same_lower},
                                                                      {"valid", AutoPad::valid}});

inline constexpr auto weights_layout_names =
    std::to_array<Named<WeightsLayout>>({{"torch", WeightsLayout::torch},
                                         {"onednn", WeightsLayout::onednn},
                                         {"onednn_ungrouped", WeightsLayout::onednn_ungrouped}});

/// What the keys make of one spatial axis.
struct PlacedAxis {
    int64_t output;
    int64_t pad;  ///< At the axis's start.
};

/// A value for each spatial axis.
struct Placement {
    Dims stride;
    Dims dilation;
    Dims pad_begin;
    Dims pad_end;
    Dims output_padding;  ///< Only a transposed convolution has this and `output_shape`.
    Dims output_shape;    ///< Zero where it is not given.
    AutoPad auto_pad = AutoPad::none;
    bool transposed = false;

    [[nodiscard]] bool same() const {
        return auto_pad == AutoPad::same_upper || auto_pad == AutoPad::same_lower;
    }

    /// Refuses an axis that has no output, or is past the limits.
    [[nodiscard]] PlacedAxis place(const KeyReader& keys, int axis, int64_t input, int64_t kernel) const;
};

Placement read_placement(KeyReader& keys, int rank, bool transposed);

/// A convolution's output channels, in all its groups, and how its weights hold them.
struct Grouping {
    int64_t out_channels;
    int64_t groups;
    WeightsLayout weights_layout;
};

Grouping read_grouping(KeyReader& keys, int64_t in_channels);

/// Adds the keys that weights of this shape settle to a problem with that many spatial axes. Returns the
/// forward pass's input channels.
int64_t complete_from_weights(Problem& problem, Dims weights, int rank, bool transposed);

/// Sets the keys that the parameters of every kind of convolution have.
void write_placement(Problem& problem, const auto& params) {
    problem.set("out_channels", concat(params.out_channels)).set("groups", concat(params.groups));
    set_lists(problem, {{"kernel", params.kernel},
                        {"stride", params.stride},
                        {"dilation", params.dilation},
                        {"padding", params.padding},
                        {"pad_begin", params.pad_begin},
                        {"pad_end", params.pad_end}});
    problem.set("auto_pad", name_in(auto_pad_names, params.auto_pad));
    problem.set("weights_layout", name_in(weights_layout_names, params.weights_layout));
    problem.set("bias", concat(params.bias));
}

}  // namespace saltern::detail
