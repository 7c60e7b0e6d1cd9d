#pragma once

// Launchers run a problem as pieces, to bound scratch, to stay in the cache, and to keep indices within 32
// bits. A family decides how large a piece is, and walks over the pieces with these.

#include <array>

#include "runtime/contract/view_algebra.h"

namespace saltern::detail {

/// Calls `visit` with each range of an axis.
template <typename Visit>
void for_each_range(const Cut& cut, const Visit& visit) {
    const auto [total, count, step] = cut;
    for (int64_t phase = 0; phase < std::min(step, total); ++phase) {
        for (int64_t begin = phase; begin < total; begin += count * step) {
            visit(Range{begin, std::min(count, ceil_div(total - begin, step)), step});
        }
    }
}

/// Calls `visit` with each combination of the axes' ranges. The last axis moves fastest.
template <size_t axes, typename Visit>
void for_each_piece(const std::array<Cut, axes>& cuts, const Visit& visit) {
    std::array<Range, axes> piece;
    const auto from_axis = [&](const auto& self, size_t axis) -> void {
        for_each_range(cuts[axis], [&](const Range& range) {
            piece[axis] = range;
            axis + 1 < axes ? self(self, axis + 1) : visit(std::as_const(piece));
        });
    };
    from_axis(from_axis, 0);
}

/// Halves a piece that turns out to be too large only when its views are known.
template <typename Visit>
void for_each_half(int64_t extent, const Visit& visit) {
    for_each_range({extent, ceil_div(extent, 2)}, visit);
}

inline int outermost_long_axis(const Dims& shape) {
    return static_cast<int>(std::ranges::find_if(shape, [](int64_t extent) { return extent > 1; }) -
                            shape.begin());
}

/// Views of one shape, whose axes are changed in step.
template <size_t count>
struct ZippedViews {
    std::array<ConstView, count> inputs;
    View output;

    [[nodiscard]] const Dims& shape() const { return output.shape; }
    [[nodiscard]] int rank() const { return output.shape.rank(); }

    /// `change` takes a view and returns another.
    void apply(const auto& change) {
        for (ConstView& input : inputs) {
            input = change(input);
        }
        output = change(output);
    }

    [[nodiscard]] bool all_of(const auto& test) const {
        return std::ranges::all_of(inputs, test) && test(output);
    }

    [[nodiscard]] ZippedViews sliced(int axis, const Range& range) const {
        ZippedViews part = *this;
        part.apply([&](const auto& view) { return slice(view, axis, range); });
        return part;
    }

    void move(int from, int to) {
        apply([&](const auto& view) { return move_axis(view, from, to); });
    }

    void drop(int axis) {
        apply([&](const auto& view) { return without_axis(view, axis); });
    }

    void raise_rank_to(int rank) {
        apply([&](const auto& view) { return with_rank(view, rank); });
    }

    /// Joins the axes from `first` to `last` where they are contiguous. Returns how many are left.
    int join(int first, int last) {
        for (int inner = last; inner > first; --inner) {
            if (all_of([&](const ConstView& view) { return is_contiguous(view, inner); })) {
                apply([&](const auto& view) { return joined(view, inner); });
                --last;
            }
        }
        return last - first + 1;
    }

    /// Orders the axes as the output lies in memory, and joins those that are contiguous.
    void simplify() {
        for (int axis = rank() - 1; axis >= 0; --axis) {
            if (shape()[axis] == 1) {
                drop(axis);
            } else if (output.strides[axis] < 0) {
                apply([&](const auto& view) { return reverse_axis(view, axis); });
            }
        }
        for (int axis = 0; axis < rank(); ++axis) {
            const Dims& strides = output.strides;
            move(static_cast<int>(std::max_element(strides.begin() + axis, strides.end()) - strides.begin()),
                 axis);
        }
        join(0, rank() - 1);
    }
};

}  // namespace saltern::detail
