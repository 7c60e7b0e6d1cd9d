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
    const auto run = [](void* self, int count, void (*task)(void*, int), void* closure) {
        const OpenMpTeam& team = *static_cast<OpenMpTeam*>(self);
        Loop loop{count, task, closure};
        // Always the whole team: a smaller one makes the runtime end threads, and start them again later.
        std::bit_cast<GompParallel>(team.gomp_parallel)(Loop::work, &loop, team.threads, 0);
    };
    return {run, this};
}

}  // namespace saltern::python
