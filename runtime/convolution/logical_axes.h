#pragma once

// The axes on which the definitions see their tensors, whatever the layout.

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/spec.h"

namespace saltern::convolution {

/// [N, G, C, z, y, x]
inline ConstView as_grouped_image(const Spec& spec, ConstView view) {
    return detail::split_axis(detail::channels_first(view, spec.layout), 1, spec.groups);
}

/// [G, small channels, large channels, z, y, x]
template <typename Pointer>
BasicView<Pointer> as_weights(const Spec& spec, BasicView<Pointer> view) {
    if (spec.weights_layout != WeightsLayout::onednn) {
        view = detail::split_axis(view, 0, spec.groups);
    }
    if (spec.weights_layout != WeightsLayout::torch && spec.transposed) {
        view = detail::move_axis(view, 2, 1);
    }
    return detail::with_rank(view, 6, 3);
}

/// A value for each output channel, as [G, C].
inline ConstView as_grouped_channels(const Spec& spec, ConstView view) {
    return detail::split_axis(view, 0, spec.groups);
}

}  // namespace saltern::convolution
