#pragma once

// The definition and the methods see tensors on the same axes, whatever the layout and the convention.

#include "runtime/contract/view_algebra.h"
#include "runtime/correlation/spec.h"

namespace saltern::correlation {

/// [N, G, C, H, W]
template <typename Pointer>
BasicView<Pointer> as_images(const Spec& spec, BasicView<Pointer> view) {
    if (spec.layout == Layout::nhwc) {
        view = detail::move_axis(view, 3, 1);
    }
    view = detail::split_axis(view, 1, spec.geometry.groups);
    return spec.transposed ? detail::swap_axes(view, 3, 4) : view;
}

/// Orders the displacements as the geometry counts them.
template <typename Pointer>
BasicView<Pointer> in_step_order(const Spec& spec, BasicView<Pointer> costs) {
    costs = spec.reversed_y ? detail::reverse_axis(costs, 2) : costs;
    costs = spec.reversed_x ? detail::reverse_axis(costs, 3) : costs;
    return spec.transposed ? detail::swap_axes(costs, 2, 3) : costs;
}

/// [N, G, U, V, OH, OW]
template <typename Pointer>
BasicView<Pointer> as_costs(const Spec& spec, BasicView<Pointer> view) {
    if (spec.layout == Layout::nhwc) {
        const int last = view.shape.rank() - 1;
        view = detail::move_axis(detail::move_axis(view, 1, last), 1, last);
    }
    if (spec.cost_axes == CostAxes::merged) {
        view = detail::split_axis(view, 1, spec.geometry.y.count);
    }
    if (spec.cost_axes != CostAxes::all) {
        view = detail::with_axis(view, spec.cost_axes == CostAxes::stereo ? 2 : 1, 1, 0);
    }
    return in_step_order(spec, spec.transposed ? detail::swap_axes(view, 4, 5) : view);
}

/// A slope for each output channel, as [G, U, V].
inline ConstView as_slopes(const Spec& spec, ConstView view) {
    const ConstView grouped =
        detail::split_axis(detail::split_axis(view, 0, spec.geometry.groups), 1, spec.geometry.y.count);
    return detail::without_axis(in_step_order(spec, detail::with_axis(grouped, 0, 1, 0)), 0);
}

}  // namespace saltern::correlation
