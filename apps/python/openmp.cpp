#include "apps/python/openmp.h"

#include <atomic>
#include <bit>

namespace saltern::python {
namespace {

using GompParallel = void (*)(void (*body)(void*), void* data, unsigned threads, unsigned flags);

/// The runtime may give fewer threads than were asked for, so each takes tasks until none is left.
struct Loop {
    int count;
    void (*task)(void* closure, int index);
    void* closure;
    std::atomic<int> next = 0;

    static void work(void* self) {
        Loop& loop = *static_cast<Loop*>(self);
        for (int index = loop.next++; index < loop.count; index = loop.next++) {
            loop.task(loop.closure, index);
        }
    }
};

}  // namespace

ParallelFor OpenMpTeam::parallel_for() {
    return {[](void* self, int count, void (*task)(void*, int), void* closure) {
                static_cast<const OpenMpTeam*>(self)->run(count, task, closure);
            },
            this};
}

void OpenMpTeam::run(int count, void (*task)(void*, int), void* closure) const {
    Loop loop{count, task, closure};
    if (count == 1 || gomp_parallel == 0) {
        Loop::work(&loop);
    } else {
        // Always the whole team: a smaller one makes the runtime end threads, and start them again later.
        std::bit_cast<GompParallel>(gomp_parallel)(Loop::work, &loop, threads, 0);
    }
}

}  // namespace saltern::python
