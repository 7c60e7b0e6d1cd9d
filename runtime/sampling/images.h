#pragma once

// What the families that sample share in describing their tensors.

#include "runtime/contract/view_algebra.h"
#include "runtime/problem/key_reader.h"

namespace saltern::sampling {

/// An f32 counts whole pixels up to twice this, which leaves room for a border.
inline constexpr int64_t longest_side = int64_t{1} << 23;

inline void check_side(const detail::KeyReader& keys, int64_t pixels) {
    if (pixels > longest_side) {
        keys.reject_size("positions would range over ", pixels, " pixels, past the limit of ", longest_side,
                         " that f32 can tell apart");
    }
}

template <typename Number>
struct Size {
    Number height;
    Number width;

    void for_each_field(auto visit) {
        visit("height", height);
        visit("width", width);
    }

    friend bool operator==(const Size&, const Size&) = default;
};

/// An image in either layout, as [n, c, y, x].
template <typename Pointer>
BasicView<Pointer> planes_of(const BasicView<Pointer>& image, Layout layout) {
    return layout == Layout::nhwc ? detail::move_axis(image, 3, 1) : image;
}

}  // namespace saltern::sampling
