#include "runtime/convolution/packing.h"

#include <utility>

#include "runtime/core/scratch.h"

namespace saltern::convolution {
namespace {

using namespace detail;

/// [groups, z, y, x, depth, columns]
Dims matrix_shape(const SweepSetup& setup) {
    const auto& [z, y, x] = setup.spec.axes;
    const auto& [form, groups, depth, columns, width] = setup.gemm;
    if (form == Form::overlap_add) {
        return {groups, 1, 1, 1, depth, columns};
    }
    return {groups, z.kernel, y.kernel, form == Form::folded ? ceil_div(x.kernel, x.stride) : x.kernel,
            depth,  columns};
}

/// Arranges [1, z, y, x, small, large] as the matrix of a form whose taps along x come a stride at a time.
void fold(const Kernels& kernels, const ConstView& weights, const View& matrix) {
    const SweepSetup& setup = kernels.setup();
    const auto& [z, y, x] = setup.spec.axes;
    const int64_t small = setup.spec.small_channels;
    const int64_t large = setup.spec.large_channels;
    const int64_t strides = ceil_div(x.kernel, x.stride);
    // Both become [z, y, strides, phase, small, large]. A folded row takes its taps backwards.
    const View target =
        setup.gemm.form == Form::folded
            ? reverse_axis(
                  move_axis(reshaped(matrix, {z.kernel, y.kernel, strides, small, x.stride, large}), 3, 4), 2)
            : move_axis(reshaped(matrix, {small, z.kernel, y.kernel, strides, x.stride, large}), 0, 4);
    const auto copy = [&](const Range& which, int64_t phases) {
        const ConstView taps =
            slice(without_axis(weights, 0), 2, {which.begin * x.stride, which.count * phases});
        kernels.copy(split_axis(taps, 2, which.count), slice(slice(target, 2, which), 3, {0, phases}));
    };
    if (x.kernel % x.stride != 0) {
        kernels.zero(matrix);
        copy({strides - 1, 1}, x.kernel % x.stride);
    }
    if (x.kernel >= x.stride) {
        copy({0, x.kernel / x.stride}, x.stride);
    }
}

/// Arranges [G, z, y, x, source, target] so that each turn pairs a target channel with the source channel
/// that many further round its group. Those pairs lie on two diagonals of the group's matrix.
void pack_by_turns(const Kernels& kernels, const ConstView& weights, const View& packed) {
    const int64_t groups = weights.shape[0];
    const int64_t size = weights.shape[4];
    if (packed.shape[4] > groups * size) {
        kernels.zero(packed);
    }
    for (int64_t turn = 0; turn < size; ++turn) {
        const View row = split_axis(slice(at_index(packed, 3, turn), 3, {0, groups * size}), 3, groups);
        for (const Range& targets : {Range{0, size - turn}, Range{size - turn, turn}}) {
            ConstView diagonal = slice(at_index(weights, 4, (targets.begin + turn) % size), 4, targets);
            diagonal.strides[4] += weights.strides[4];
            kernels.copy(move_axis(diagonal, 0, 3), slice(row, 4, targets));
        }
    }
}

}  // namespace

Dims panels_shape(Dims matrix, int64_t width) {
    matrix.insert(1, ceil_div(std::exchange(matrix[matrix.rank() - 1], width), width));
    return matrix;
}

void copy_to_panels(const Kernels& kernels, const ConstView& matrix, const View& panels) {
    const int last = matrix.shape.rank() - 1;
    const int64_t width = panels.shape[last + 1];
    const int64_t full = matrix.shape[last] / width;
    const int64_t rest = matrix.shape[last] % width;
    const auto copy = [&](const Range& which, int64_t columns) {
        const ConstView source = slice(matrix, last, {which.begin * width, which.count * columns});
        kernels.copy(move_axis(split_axis(source, last, which.count), last, 1),
                     slice(slice(panels, 1, which), last + 1, {0, columns}));
    };
    if (full > 0) {
        copy({0, full}, width);
    }
    if (rest > 0) {
        // The padding columns are never stored, but subnormals left there would slow the multiply-adds.
        const View rows =
            reshaped(panels, {panels.shape[0], panels.shape[1], panels.strides[1] / width, width});
        kernels.zero(slice(slice(rows, 1, {full, 1}), 3, {rest, width - rest}));
        copy({full, 1}, rest);
    }
}

Dims packed_shape(const SweepSetup& setup) {
    if (const GemmShape& gemm = setup.gemm; gemm.form == Form::sliding) {
        const auto& [z, y, x] = setup.spec.axes;
        return {z.kernel, y.kernel, x.kernel, gemm.depth, std::max(gemm.columns, gemm.width)};
    }
    return panels_shape(matrix_shape(setup), setup.gemm.width);
}

void pack_weights(const Kernels& kernels, const ConstView& weights, const View& packed) {
    const SweepSetup& setup = kernels.setup();
    // [G, z, y, x, small, large]
    ConstView matrix = move_axis(move_axis(as_weights(setup.spec, weights), 1, 5), 1, 5);
    if (setup.joins_pixels()) {
        const Scratch folded(kernels.run(), matrix_shape(setup));
        fold(kernels, matrix, folded.view());
        copy_to_panels(kernels, folded.view(), packed);
        return;
    }
    if (setup.spec.role() == Role::gather) {
        matrix = move_axis(matrix, 4, 5);
    }
    if (setup.gemm.form == Form::sliding) {
        pack_by_turns(kernels, matrix, packed);
        return;
    }
    if (setup.variant.method == Method::depthwise) {
        matrix = move_axis(move_axis(matrix, 5, 0), 1, 5);
    }
    copy_to_panels(kernels, matrix, packed);
}

}  // namespace saltern::convolution
