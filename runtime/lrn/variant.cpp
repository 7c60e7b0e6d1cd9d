#include <algorithm>

#include "runtime/lrn/contract.h"

namespace saltern::lrn {

using namespace detail;

namespace {

std::string where_windows_lie(const Variant& variant) {
    if (variant.block != 0) {
        return concat("across blocks of ", variant.block, " channels");
    }
    switch (variant.along) {
    case Along::x:
        return "along the innermost axis";
    case Along::y:
        return "along the next to innermost axis";
    case Along::xy:
        return "within two spatial axes, with no surplus lanes";
    default:
        return "that cross no blocks of channels";
    }
}

}  // namespace

PerAxis<int64_t> window_extents(const Spec& spec) {
    PerAxis<int64_t> extents{};
    const Dims& shape = spec.shape;
    if (spec.region == LrnRegion::across) {
        extents.at(spec.channels_innermost() ? 0 : 1) = shape[1];
    } else {
        std::reverse_copy(shape.begin() + 2, shape.end(),
                          extents.begin() + (spec.channels_innermost() ? 1 : 0));
    }
    return extents;
}

std::string Variant::describe() const {
    return concat("windows ", size != 0 ? concat("of ", size, " ") : "", where_windows_lie(*this),
                  type != DataType::f32 ? concat(", in ", name_of(type)) : "");
}

std::string Variant::objection(const Spec& spec, const TargetInfo& /*target*/) const {
    bool takes = block == spec.crossed_block() && (type == DataType::f32 || type == spec.type);
    takes &= size == 0 || spec.reach == Reach{size / 2, size / 2};
    if (along == Along::xy) {
        takes &= spec.region == LrnRegion::within && spec.shape.rank() == 4 &&
                 spec.shape[1] % std::max(channel_block(spec.layout), 1) == 0;
    } else {
        const PerAxis<int64_t> extents = window_extents(spec);
        for (int axis = 0; axis < window_rank; ++axis) {
            // A window that is compiled in lies along all the kernel's window axes.
            takes &= extents.at(axis) != 0 ? has_window(axis) : !has_window(axis) || size == 0;
        }
    }
    return takes ? "" : "the kernel takes only " + describe();
}

Window<int64_t> Variant::window(const Spec& spec) const {
    PerAxis<int64_t> extents = window_extents(spec);
    if (flattens(spec)) {
        std::ranges::rotate(extents, extents.begin() + 1);
    }
    Window<int64_t> reaches;
    for (int axis = 0; axis < window_rank; ++axis) {
        if (has_window(axis)) {
            reaches.at(axis) = size != 0 ? spec.reach : spec.reach_within(extents.at(axis));
        }
    }
    return reaches;
}

}  // namespace saltern::lrn
