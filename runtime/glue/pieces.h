#pragma once

#include <algorithm>

#include "runtime/contract/view_algebra.h"

namespace saltern::glue {

/// The elements that a task reads. Sharing out fewer would take longer than the work does.
inline constexpr int64_t task_elements = 16384;

/// Cuts a shape into boxes of about `budget` elements, which are whole along as many inner axes as they can
/// be. `limits` caps each of a box's extents.
class Pieces {
public:
    Pieces(const Dims& shape, const Dims& limits, int64_t budget) : shape_(shape), extents_(shape) {
        for (int axis = shape.rank() - 1; axis >= 0; --axis) {
            extents_[axis] = detail::even_part(shape[axis], std::min(limits[axis], budget));
            budget /= extents_[axis];
            count_ *= detail::ceil_div(shape[axis], extents_[axis]);
        }
    }

    [[nodiscard]] int64_t count() const { return count_; }

    [[nodiscard]] std::array<detail::Range, Dims::max_rank> at(int64_t index) const {
        std::array<detail::Range, Dims::max_rank> box;
        for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
            const int64_t parts = detail::ceil_div(shape_[axis], extents_[axis]);
            const int64_t begin = index % parts * extents_[axis];
            box.at(axis) = {begin, std::min(extents_[axis], shape_[axis] - begin)};
            index /= parts;
        }
        return box;
    }

private:
    Dims shape_;
    Dims extents_;
    int64_t count_ = 1;
};

}  // namespace saltern::glue
