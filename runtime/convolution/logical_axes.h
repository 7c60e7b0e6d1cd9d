#pragma once

// The axes on which the definitions see their tensors, whatever the layout.

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/spec.h"

namespace saltern::convolution {

/// [N, z, y, x, G, C]
inline ConstView as_grouped_image(const Spec& spec, ConstView view) {
    return detail::split_axis(detail::move_axis(detail::channels_first(view, spec.layout), 1, 4), 4,
                              spec.groups);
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
    view = detail::with_rank(view, 6, 3);
    if (spec.is_mirrored) {
        view = detail::move_axis(view, 2, 1);
        for (const int axis : {3, 4, 5}) {
            view = detail::reverse_axis(view, axis);
        }
    }
    return view;
}

/// [z, y, x, the source's channels, G, the result's channels]
inline ConstView as_weights_by_taps(const Spec& spec, ConstView view) {
    view = as_weights(spec, view);
    const int source_channels = spec.role() == Role::scatter ? 1 : 2;
    for (const int axis : {source_channels, 0, 0}) {
        view = detail::move_axis(view, axis, 5);
    }
    return view;
}

/// A value for each output channel, as [G, C].
inline ConstView as_grouped_channels(const Spec& spec, ConstView view) {
    return detail::split_axis(view, 0, spec.groups);
}

}  // namespace saltern::convolution
