#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "runtime/core/arena.h"

namespace saltern::detail {

/// The scratch of one run at a time. A context has as many as it has had runs at once.
struct Workspace {
    Workspace(int threads, const Allocator& allocator);

    /// Ends a run, and returns how much it used.
    size_t recycle() noexcept;

    Arena caller;                ///< The launcher uses this, as do kernels outside their parallel loops.
    std::vector<Arena> workers;  ///< Each worker's tasks use one of these.
    std::atomic<bool> taken = true;
    Workspace* next = nullptr;
};

/// Hands out workspaces without a lock, which a fork could leave held.
class WorkspacePool {
public:
    WorkspacePool(int threads, const Allocator& allocator) : threads_(threads), allocator_(allocator) {}
    WorkspacePool(const WorkspacePool&) = delete;
    WorkspacePool& operator=(const WorkspacePool&) = delete;
    ~WorkspacePool();

    Workspace& take();
    void give_back(Workspace& workspace) noexcept;

    [[nodiscard]] size_t high_water() const { return high_water_; }

private:
    const int threads_;
    const Allocator allocator_;
    std::atomic<Workspace*> first_ = nullptr;
    std::atomic<size_t> high_water_ = 0;
};

}  // namespace saltern::detail
