#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <forward_list>

#include "HalideRuntime.h"
#include "runtime/core/engine.h"
#include "saltern/implementation.h"

namespace saltern::detail {

/// One call of `Plan::run`. Kernels get it as their user context, so Halide's hooks find their way here.
class Run {
public:
    /// `on_device` is null on the CPU.
    Run(Engine& engine, DeviceWorkspace* on_device)
        : engine_(engine), workspace_(engine.workspaces().take()), on_device_(on_device) {}
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    /// Returns null on the CPU.
    [[nodiscard]] Queue* queue() const { return on_device_ != nullptr ? &on_device_->queue() : nullptr; }

    /// A dense tensor that lasts until the run ends, or until it is given back.
    View scratch(DataType type, const Dims& shape);
    void give_back(const ScratchPlace& scratch) noexcept;

    /// Throws if the kernel fails.
    void call(Kernel kernel, void** arguments);

    /// Calls `body` with each index below `count`, on all the CPU's threads if `in_parallel`. Each thread
    /// then has its own scratch, and runs its kernels serially.
    template <typename Body>
    void for_each(int64_t count, bool in_parallel, const Body& body) {
        for_each(
            count, in_parallel,
            [](const void* self, int64_t index) { (*static_cast<const Body*>(self))(index); }, &body);
    }

    // Halide's hooks. They are called from generated code, so they must not throw.
    void* allocate(size_t bytes) noexcept;
    void release(void* pointer) noexcept;
    int parallel_for(halide_task_t task, int min, int count, uint8_t* closure) noexcept;
    void report(const char* message) noexcept;
    void use_source(const char* source) noexcept { source_ = source; }
    int launch(Launch launch) noexcept;
    int place_stage(halide_buffer_t& stage) noexcept;

private:
    /// Throws unless this status of Halide's is success.
    void check(int status) const;
    void for_each(int64_t count, bool in_parallel, void (*body)(const void*, int64_t), const void* self);

    Engine& engine_;
    Workspace& workspace_;
    DeviceWorkspace* on_device_;
    const char* source_ = nullptr;
    std::exception_ptr launch_failure_;
    std::forward_list<DevicePlace> stages_;
    std::atomic<bool> reported_ = false;
    std::array<char, 512> message_{};
};

}  // namespace saltern::detail
