#include "runtime/core/staging.h"

#include "runtime/contract/arguments.h"
#include "runtime/contract/view_algebra.h"
#include "runtime/core/copy.h"

namespace saltern::detail {

Staging::~Staging() {
    while (allocation_count_ > 0) {
        run_.give_back(allocations_[--allocation_count_]);
    }
}

bool Staging::ready(const ConstView& view) const {
    if (needs_.any_strides) {
        int64_t origin = 0;
        return view.type == needs_.type && flat(view, origin).shape[0] < strided_span_limit;
    }
    if (!kernel_can_take(view, needs_.type)) {
        return false;
    }
    const int last = view.shape.rank() - 1;
    switch (needs_.joined) {
    case KernelNeeds::Joined::last_two:
        return is_contiguous(view, last) && kernel_can_take(joined(view, last), needs_.type);
    case KernelNeeds::Joined::all:
        return dense(view);
    default:
        return true;
    }
}

View Staging::scratch(const Dims& shape) {
    ScratchPlace& allocation = allocations_.at(allocation_count_);
    const View room = run_.scratch(needs_.type, shape);
    allocation = ScratchPlace::of(room);
    ++allocation_count_;
    return room;
}

ConstView Staging::copy_of(const ConstView& view) {
    const View copy = scratch(view.shape);
    copy_tensor(run_, row_, view, copy);
    return copy;
}

View Staging::room_for(const View& view) {
    return results_.at(result_count_++).emplace(Result{scratch(view.shape), view}).room;
}

void Staging::write_back() {
    for (const std::optional<Result>& result : results_) {
        if (result) {
            copy_tensor(run_, row_, result->room, result->destination);
        }
    }
}

}  // namespace saltern::detail
