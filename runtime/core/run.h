#pragma once

#include <HalideRuntime.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/core/engine.h"
#include "saltern/implementation.h"

namespace saltern::detail {

/// One call of `Plan::run`. Kernels get it as their user context, so Halide's hooks find their way here.
class Run {
public:
    explicit Run(Engine& engine) : engine_(engine), workspace_(engine.workspaces().take()) {}
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() { engine_.workspaces().give_back(workspace_); }

    /// A dense tensor that lasts until the run ends.
    View scratch(DataType type, const Dims& shape);

    /// Throws if the kernel fails.
    void call(Kernel kernel, void** arguments);

    // Halide's hooks. They are called from generated code, so they must not throw.
    void* allocate(size_t bytes) noexcept;
    void release(void* pointer) noexcept;
    int parallel_for(halide_task_t task, int min, int count, uint8_t* closure) noexcept;
    void report(const char* message) noexcept;

private:
    Engine& engine_;
    Workspace& workspace_;
    std::atomic<bool> reported_ = false;
    std::array<char, 512> message_{};
};

}  // namespace saltern::detail
