#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "saltern/context.h"

namespace saltern::detail {

/// Makes sure that this thread can throw, and use its thread-local variables, once memory has run out. In a
/// library that was loaded with dlopen, the first use of either allocates, and glibc aborts if that fails.
/// False if memory has run out already.
bool prepare_thread() noexcept;

/// Runs loops of independent tasks. Halide's own pool is process-wide, takes a lock for each task and
/// goes to sleep between two layers of a network; this one belongs to a context and does none of that.
class ThreadPool {
public:
    /// `worker` is below the thread count, and no two tasks that run at once are given the same one.
    using Task = void (*)(void* closure, int worker, int index);

    /// If the caller lends its own threads, the pool only shares the tasks out among them.
    explicit ThreadPool(int threads, const ParallelFor& lent = {});
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    /// Returns when tasks 0 to `count - 1` are done, each in the caller's floating-point mode. A caller that
    /// finds the pool busy works alone.
    void run(int count, Task task, void* closure);

private:
    class Crew;

    void run_on_lent(int count, Task task, void* closure) const;

    const int threads_;
    const ParallelFor lent_;
    std::unique_ptr<Crew> crew_;  // It is started for the first loop, and again in the child of a fork.
    // The generation of the process whose thread is using the crew, or zero. Unlike a mutex, it cannot
    // stay locked in a child because some other thread held it at the fork.
    std::atomic<uint32_t> holder_ = 0;
};

}  // namespace saltern::detail
