#pragma once

#include "runtime/contract/arguments.h"

namespace saltern::convolution {

/// What happens to each finished sum. A step that would change nothing is skipped.
///
///     result = activation(scale * (sum + bias) + addend_scale * addend) + late_addend_scale * addend
template <typename Side>
struct PostOpArguments {
    Flag<Side> has_bias;
    Real<Side> scale;
    Real<Side> addend_scale;
    ActivationArguments<Side> activation;
    Real<Side> late_addend_scale;
    Input<Side, 1> bias;  ///< The bias and the slopes can be read to the end of their last panel.
    Input<Side, 1> slopes;

    void for_each_field(auto visit) {
        visit("has_bias", has_bias);
        visit("scale", scale);
        visit("addend_scale", addend_scale);
        visit("", activation);
        visit("late_addend_scale", late_addend_scale);
        visit("bias", bias);
        visit("slopes", slopes);
    }
};

}  // namespace saltern::convolution
