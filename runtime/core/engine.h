#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "runtime/core/thread_pool.h"
#include "runtime/core/workspace.h"
#include "runtime/device/device_workspace.h"
#include "runtime/problem/targets.h"
#include "saltern/context.h"

namespace saltern::detail {

/// What a `Context` stands for.
class Engine {
public:
    explicit Engine(const ContextOptions& options);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// The options have the actual thread count filled in.
    [[nodiscard]] const ContextOptions& options() const { return options_; }

    /// SALTERN_VERBOSE as it was when the context was made.
    [[nodiscard]] int verbosity() const { return verbosity_; }

    /// Why code for that target cannot run here, or nothing if it can.
    [[nodiscard]] std::string obstacle_to(const TargetInfo& target) const;

    /// What works in parallel: a CPU's threads, or a device's multiprocessors.
    [[nodiscard]] int processors() const { return processors_; }

    ThreadPool& pool() { return pool_; }
    WorkspacePool& workspaces() { return workspaces_; }

    /// Both are null on the CPU. The device is not available in the child of a fork.
    [[nodiscard]] Device* device() const;
    [[nodiscard]] DeviceWorkspace* device_workspace() const { return device_workspace_.get(); }

    /// This is held while a run is queued, since runs share the device's scratch.
    std::mutex& queueing() { return queueing_; }

private:
    const ContextOptions options_;
    const int verbosity_;
    int processors_ = options_.threads;
    ThreadPool pool_;
    WorkspacePool workspaces_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<DeviceWorkspace> device_workspace_;
    std::mutex queueing_;
};

}  // namespace saltern::detail
