#include "generators/lrn/kernel_layout.h"

#include <utility>

#include "generators/lowering/expressions.h"

namespace saltern::lrn {

using namespace Halide;
using namespace generators;

namespace {

Place shifted(const KernelLayout& layout, const std::vector<Var>& at, const RDom& offset, int direction) {
    Place place(at.begin(), at.end());
    for (int axis = 0, dimension = 0; axis < window_rank; ++axis) {
        if (layout.variant.has_window(axis)) {
            place[axis] += direction * (axis == 0 ? layout.pitch : 1) * offset[dimension++];
        }
    }
    return place;
}

struct Guarded {
    Expr row_weight;  ///< 1 within the tensor's rows, and 0 outside.
    Expr element;     ///< Zero past a row's ends.
};

// Choosing zero for a missing row would mask every load. So the nearest row stands in for it, with a weight
// of zero. That row is in the same window, so even a NaN in it does no harm.
Guarded guarded(const KernelLayout& layout, const std::vector<Var>& at,
                const std::function<Expr(Place)>& element) {
    Place place(at.begin(), at.end());
    Expr in_rows = constant_condition(true);
    for (int axis = 1; axis < window_rank; ++axis) {
        place[axis] = clamp(at[axis], 0, layout.extents.at(axis) - 1);
        in_rows = layout.variant.has_window(axis) ? in_rows && place[axis] == at[axis] : in_rows;
    }
    if (!layout.in_vectors) {
        // On a GPU, a load that is not in a branch shares its address's arithmetic with its neighbours.
        place[0] = clamp(at[0], 0, layout.extents[0] - 1);
        const Expr nearest = element(place);
        const Expr inside = layout.variant.has_window(0) ? in_rows && place[0] == at[0] : in_rows;
        return {1.0F, select(opaque(inside), nearest, cast(nearest.type(), 0))};
    }
    place[0] = promised_within(at[0], 0, layout.extents[0] - 1);
    return {one_if(in_rows), load_if(likely(at[0] >= 0 && at[0] < layout.extents[0]), element(place))};
}

}  // namespace

RDom KernelLayout::window() const {
    Region offsets;
    for (int axis = 0; axis < window_rank; ++axis) {
        if (variant.has_window(axis)) {
            offsets.emplace_back(-reach.at(axis).before, reach.at(axis).before + 1 + reach.at(axis).after);
        }
    }
    return {offsets, "window"};
}

Place KernelLayout::neighbour(const std::vector<Var>& at, const RDom& offset) const {
    return shifted(*this, at, offset, 1);
}

Place KernelLayout::mirrored_neighbour(const std::vector<Var>& at, const RDom& offset) const {
    return shifted(*this, at, offset, -1);
}

Expr KernelLayout::read(const Func& tensor, const std::vector<Var>& at) const {
    const auto [row_weight, element] = guarded(*this, at, [&](Place place) {
        if (variant.block != 0) {
            const Expr channel = in_vectors ? Expr(at[0]) : place[0];
            place[2] = promised_within(channel / variant.block, 0, (extents[0] - 1) / variant.block);
            place[0] = channel % variant.block;
        }
        return Expr(tensor(place));
    });
    return row_weight * storage.widen(element);
}

Expr KernelLayout::or_zero(const std::vector<Var>& at, const std::function<Expr(Place)>& element) const {
    const auto [row_weight, value] = guarded(*this, at, element);
    return row_weight * value;
}

Expr KernelLayout::stored(const Func& result, const std::vector<Var>& at) const {
    Place place(at.begin(), at.end());
    if (variant.block != 0) {
        place[0] += variant.block * std::exchange(place[2], 0);
    }
    // These variants take blocked layouts, whose padding lanes must be written as zero.
    const bool has_surplus = variant.block != 0 || variant.along == Along::any || variant.along == Along::y;
    return storage.narrow(has_surplus ? select(place[0] < extents[0], result(place), 0.0F) : result(place));
}

}  // namespace saltern::lrn
