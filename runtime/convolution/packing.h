#pragma once

// Kernels read their weights as panels: [groups, panels, rows..., width], with zeros past the last column.

#include "runtime/convolution/kernels.h"
#include "runtime/convolution/logical_axes.h"

namespace saltern::convolution {

/// The shape that a matrix of [groups, rows..., columns] takes.
Dims panels_shape(Dims matrix, int64_t width);

void copy_to_panels(const Kernels& kernels, const ConstView& matrix, const View& panels);

/// [groups, panels, z, y, x, depth, width]. In the overlap-add form, the taps are among the columns. The
/// sliding form has [z, y, x, turns, channels].
Dims packed_shape(const SweepSetup& setup);

void pack_weights(const Kernels& kernels, const ConstView& weights, const View& packed);

}  // namespace saltern::convolution
