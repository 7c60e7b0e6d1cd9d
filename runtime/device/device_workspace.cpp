#include "runtime/device/device_workspace.h"

#include <algorithm>

#include "runtime/problem/arithmetic.h"

namespace saltern::detail {

ScratchPlace DeviceWorkspace::take(size_t bytes) {
    constexpr int64_t alignment = 256;
    const size_t top = slots_.empty() ? 0 : std::ranges::max_element(slots_, {}, &Slot::end)->end;
    const int64_t offset = round_up(static_cast<int64_t>(top), alignment);

    // A plan asks in the same order each time, so after one run every slot is large enough.
    const auto free = std::ranges::find(slots_, 0, &Slot::end);
    Slot& slot = free != slots_.end() ? *free : slots_.emplace_back();
    if (!block_ && slot.capacity < bytes) {
        slot = {};
        slot = {queue_.allocate(bytes), bytes};
    }
    slot.place = block_ ? ScratchPlace{*block_, offset} : ScratchPlace{slot.buffer.get()};
    slot.end = offset + bytes;
    high_water_ = std::max(high_water(), slot.end);
    return slot.place;
}

void DeviceWorkspace::give_back(const ScratchPlace& place) noexcept {
    for (Slot& slot : slots_) {
        slot.end = slot.place == place ? 0 : slot.end;
    }
}

void DeviceWorkspace::give_back_all() noexcept {
    for (Slot& slot : slots_) {
        slot.end = 0;
    }
}

}  // namespace saltern::detail
