#include "runtime/device/device_workspace.h"

#include <algorithm>

namespace saltern::detail {

void* DeviceWorkspace::take(size_t bytes) {
    // A plan asks in the same order each time, so after one run every slot is large enough.
    const auto free = std::ranges::find(slots_, 0, &Slot::taken);
    Slot& slot = free != slots_.end() ? *free : slots_.emplace_back();
    if (slot.capacity < bytes) {
        slot = {};
        slot = {queue_.allocate(bytes), bytes};
    }
    slot.taken = bytes;

    size_t total = 0;
    for (const Slot& each : slots_) {
        total += each.taken;
    }
    high_water_ = std::max(high_water(), total);
    return slot.memory.get();
}

void DeviceWorkspace::give_back(const void* memory) noexcept {
    for (Slot& slot : slots_) {
        slot.taken = slot.memory.get() == memory ? 0 : slot.taken;
    }
}

void DeviceWorkspace::give_back_all() noexcept {
    for (Slot& slot : slots_) {
        slot.taken = 0;
    }
}

}  // namespace saltern::detail
