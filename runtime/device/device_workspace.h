#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "runtime/device/device.h"

namespace saltern::detail {

/// Where a tensor starts in scratch. A cl_mem has no address that an offset could be added to.
struct ScratchPlace {
    void* memory = nullptr;
    int64_t byte_offset = 0;

    static ScratchPlace of(const View& view) { return {view.data, view.byte_offset}; }

    friend bool operator==(const ScratchPlace&, const ScratchPlace&) = default;
};

/// A queue's scratch: buffers that are kept from run to run, or else parts of one block of the caller's. The
/// queue is in order, so all its runs can share them.
class DeviceWorkspace {
public:
    /// A dry run tells how large a block must be.
    explicit DeviceWorkspace(Queue& queue, std::optional<void*> block = {}) : queue_(queue), block_(block) {}

    [[nodiscard]] Queue& queue() const { return queue_; }
    [[nodiscard]] size_t high_water() const { return high_water_; }

    ScratchPlace take(size_t bytes);
    void give_back(const ScratchPlace& place) noexcept;
    void give_back_all() noexcept;

private:
    struct Slot {
        DeviceMemory buffer;
        size_t capacity = 0;
        ScratchPlace place = {};
        size_t end = 0;  ///< Where it would end in a block, or zero if it is free.
    };

    Queue& queue_;
    std::optional<void*> block_;
    std::vector<Slot> slots_;
    std::atomic<size_t> high_water_ = 0;
};

}  // namespace saltern::detail
