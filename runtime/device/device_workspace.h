#pragma once

#include <atomic>
#include <vector>

#include "runtime/device/device.h"

namespace saltern::detail {

/// A queue's scratch buffers, kept from run to run. The queue is in order, so all its runs can share them.
class DeviceWorkspace {
public:
    explicit DeviceWorkspace(Queue& queue) : queue_(queue) {}

    [[nodiscard]] Queue& queue() const { return queue_; }
    [[nodiscard]] size_t high_water() const { return high_water_; }

    void* take(size_t bytes);
    void give_back(const void* memory) noexcept;
    void give_back_all() noexcept;

private:
    struct Slot {
        DeviceMemory memory;
        size_t capacity = 0;
        size_t taken = 0;
    };

    Queue& queue_;
    std::vector<Slot> slots_;
    std::atomic<size_t> high_water_ = 0;
};

}  // namespace saltern::detail
