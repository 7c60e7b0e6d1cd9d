#pragma once

// Kernels read their weights as panels: [groups, panels, rows..., width], with zeros past the last column.

#include "runtime/convolution/toolbox.h"
#include "runtime/core/view_algebra.h"

namespace saltern::convolution {

/// In any layout, as [G, small channels, large channels, z, y, x].
template <typename Pointer>
BasicView<Pointer> as_weights(const Spec& spec, BasicView<Pointer> view) {
    using namespace detail;
    if (spec.weights_layout != WeightsLayout::onednn) {
        view = split_axis(view, 0, spec.groups);
    }
    if (spec.weights_layout != WeightsLayout::torch && spec.transposed) {
        view = move_axis(view, 2, 1);
    }
    while (view.shape.rank() < 6) {
        view = with_axis(view, 3, 1, 0);
    }
    return view;
}

/// The shape that a matrix of [groups, rows..., columns] takes.
Dims panels_shape(Dims matrix, int64_t width);

void copy_to_panels(const Toolbox& tools, const ConstView& matrix, const View& panels);

/// [groups, panels, z, y, x, depth, width]. In the overlap-add form, the taps are among the columns.
Dims packed_shape(const Setting& setting);

void pack_weights(const Toolbox& tools, const Setting& setting, const ConstView& weights, const View& packed);

}  // namespace saltern::convolution
