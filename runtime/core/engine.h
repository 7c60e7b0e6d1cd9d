#pragma once

#include <string>

#include "runtime/core/thread_pool.h"
#include "runtime/core/workspace.h"
#include "runtime/problem/targets.h"
#include "saltern/context.h"

namespace saltern::detail {

/// What a `Context` stands for.
class Engine {
public:
    explicit Engine(const ContextOptions& options);

    /// With the thread count resolved.
    [[nodiscard]] const ContextOptions& options() const { return options_; }

    /// SALTERN_VERBOSE as it was when the context was made.
    [[nodiscard]] int verbosity() const { return verbosity_; }

    /// Why code for that target cannot run here, or nothing if it can.
    [[nodiscard]] std::string obstacle_to(const TargetInfo& target) const;

    ThreadPool& pool() { return pool_; }
    WorkspacePool& workspaces() { return workspaces_; }

private:
    const ContextOptions options_;
    const int verbosity_;
    ThreadPool pool_;
    WorkspacePool workspaces_;
};

}  // namespace saltern::detail
