#pragma once

// New views of the same memory. Launchers express layouts and slices with these, so kernels need not.

#include <algorithm>
#include <cstdlib>

#include "runtime/problem/range.h"
#include "saltern/view.h"

namespace saltern::detail {

template <typename Pointer>
BasicView<Pointer> slice(BasicView<Pointer> view, int axis, const Range& range) {
    view.byte_offset += range.begin * view.strides[axis] * static_cast<int64_t>(size_of(view.type));
    view.shape[axis] = range.count;
    view.strides[axis] *= range.step;
    return view;
}

template <typename Pointer>
BasicView<Pointer> with_axis(BasicView<Pointer> view, int axis, int64_t extent, int64_t stride) {
    view.shape.insert(axis, extent);
    view.strides.insert(axis, stride);
    return view;
}

/// Adds axes of one element at that place, until the view has that rank.
template <typename Pointer>
BasicView<Pointer> with_rank(BasicView<Pointer> view, int rank, int axis = 0) {
    while (view.shape.rank() < rank) {
        view = with_axis(view, axis, 1, 0);
    }
    return view;
}

template <typename Pointer>
BasicView<Pointer> without_axis(BasicView<Pointer> view, int axis) {
    view.shape.erase(axis);
    view.strides.erase(axis);
    return view;
}

/// Selects one index of an axis, and drops that axis.
template <typename Pointer>
BasicView<Pointer> at_index(const BasicView<Pointer>& view, int axis, int64_t index) {
    return without_axis(slice(view, axis, {index, 1}), axis);
}

/// Turns one axis into two, of which the first has extent `outer`.
template <typename Pointer>
BasicView<Pointer> split_axis(BasicView<Pointer> view, int axis, int64_t outer) {
    view.shape[axis] /= outer;
    return with_axis(view, axis, outer, view.shape[axis] * view.strides[axis]);
}

template <typename Pointer>
BasicView<Pointer> move_axis(const BasicView<Pointer>& view, int from, int to) {
    return with_axis(without_axis(view, from), to, view.shape[from], view.strides[from]);
}

template <typename Pointer>
BasicView<Pointer> swap_axes(BasicView<Pointer> view, int first, int second) {
    std::swap(view.shape[first], view.shape[second]);
    std::swap(view.strides[first], view.strides[second]);
    return view;
}

template <typename Pointer>
BasicView<Pointer> reverse_axis(const BasicView<Pointer>& view, int axis) {
    return slice(view, axis, {view.shape[axis] - 1, view.shape[axis], -1});
}

/// An image in either plain layout, as [N, C, z, y, x].
template <typename Pointer>
BasicView<Pointer> channels_first(const BasicView<Pointer>& view, Layout layout) {
    return with_rank(layout == Layout::nhwc ? move_axis(view, view.shape.rank() - 1, 1) : view, 5, 2);
}

/// The memory from the view's first element on, as a dense tensor of that shape.
template <typename Pointer>
BasicView<Pointer> reshaped(BasicView<Pointer> view, const Dims& shape) {
    view.shape = shape;
    view.strides = dense_strides(shape);
    return view;
}

/// The stride of a single element means nothing, and may not fit 32 bits.
inline int64_t step_along(const ConstView& view, int axis) {
    return view.shape[axis] > 1 ? view.strides[axis] : 0;
}

/// All the memory from a view's lowest element to its highest. Adds the first element's place to `origin`.
template <typename Pointer>
BasicView<Pointer> flat(BasicView<Pointer> view, int64_t& origin) {
    int64_t span = 1;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        if (view.strides[axis] < 0) {
            view = reverse_axis(view, axis);
            origin += (view.shape[axis] - 1) * view.strides[axis];
        }
        span += (view.shape[axis] - 1) * view.strides[axis];
    }
    view.shape = {span};
    view.strides = {1};
    return view;
}

/// Whether two views are one tensor. The stride of a single element means nothing.
inline bool same_elements(const ConstView& one, const ConstView& other) {
    for (int axis = 0; axis < one.shape.rank() && one.shape == other.shape; ++axis) {
        if (one.shape[axis] > 1 && one.strides[axis] != other.strides[axis]) {
            return false;
        }
    }
    return one.shape == other.shape && one.type == other.type && one.data == other.data &&
           one.byte_offset == other.byte_offset;
}

inline bool dense(const ConstView& view) {
    return same_elements(view, reshaped(view, view.shape));
}

/// The view's first element, repeated to fill the shape.
inline ConstView broadcast(ConstView view, const Dims& shape) {
    view.shape = view.strides = shape;
    std::ranges::fill(view.strides, 0);
    return view;
}

/// Whether Halide's 32-bit indices reach the whole view.
inline bool indexable(const ConstView& view) {
    int64_t span = 0;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        const int64_t stride = view.shape[axis] > 1 ? std::abs(view.strides[axis]) : 0;
        span += (view.shape[axis] - 1) * stride;
        if (span + stride > max_extent) {
            return false;
        }
    }
    return view.shape.elements() <= max_extent;
}

/// Whether a kernel for that type can take the view as it is.
inline bool kernel_can_take(const ConstView& view, DataType type = DataType::f32) {
    const int last = view.shape.rank() - 1;
    return view.type == type && (view.strides[last] == 1 || view.shape[last] == 1) && indexable(view);
}

/// Whether an axis and the one before it are contiguous, and so can be joined into one.
inline bool is_contiguous(const ConstView& view, int inner) {
    const Dims& shape = view.shape;
    return shape[inner] == 1 || shape[inner - 1] == 1 ||
           (view.strides[inner - 1] == shape[inner] * view.strides[inner] &&
            shape[inner - 1] * shape[inner] <= max_extent);
}

template <typename Pointer>
BasicView<Pointer> joined(BasicView<Pointer> view, int inner) {
    view.strides[inner] = view.strides[view.shape[inner] == 1 ? inner - 1 : inner];
    view.shape[inner] *= view.shape[inner - 1];
    return without_axis(view, inner - 1);
}

}  // namespace saltern::detail
