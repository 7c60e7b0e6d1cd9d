#include "runtime/core/workspace.h"

#include <algorithm>
#include <utility>

namespace saltern::detail {

Workspace::Workspace(int threads, const Allocator& allocator) : workers(threads) {
    if (allocator.allocate != nullptr) {
        caller.borrow_from(allocator);
        for (Arena& worker : workers) {
            worker.borrow_from(allocator);
        }
    }
}

size_t Workspace::recycle() noexcept {
    size_t total = caller.peak();
    size_t largest = 0;
    for (const Arena& worker : workers) {
        total += worker.peak();
        largest = std::max(largest, worker.peak());
    }
    caller.reset(caller.peak());
    // Any worker may get any task next time, even one that had none now.
    for (Arena& worker : workers) {
        worker.reset(largest);
    }
    return total;
}

WorkspacePool::~WorkspacePool() {
    for (Workspace* workspace = first_; workspace != nullptr;) {
        delete std::exchange(workspace, workspace->next);
    }
}

Workspace& WorkspacePool::take() {
    for (Workspace* workspace = first_; workspace != nullptr; workspace = workspace->next) {
        if (!workspace->taken.exchange(true)) {
            return *workspace;
        }
    }
    auto* workspace = new Workspace(threads_, allocator_);
    workspace->next = first_;
    while (!first_.compare_exchange_weak(workspace->next, workspace)) {
    }
    return *workspace;
}

void WorkspacePool::give_back(Workspace& workspace) noexcept {
    const size_t used = workspace.recycle();
    size_t known = high_water_;
    while (used > known && !high_water_.compare_exchange_weak(known, used)) {
    }
    workspace.taken = false;
}

}  // namespace saltern::detail
