#pragma once

#include <cstdint>

#include "saltern/context.h"

namespace saltern::python {

/// A team of an OpenMP runtime that someone else has loaded. It is reached through the address of
/// `GOMP_parallel`, which GNU's, LLVM's and Intel's all export, so Saltern links none of them.
struct OpenMpTeam {
    uintptr_t gomp_parallel = 0;
    int threads = 1;

    /// The team must outlive whatever context is given this.
    [[nodiscard]] ParallelFor parallel_for();

    /// Calls `body` with each index below `count`. Without a runtime, the caller's thread does it all.
    template <typename Body>
    void for_each(int count, Body body) const {
        run(count, [](void* closure, int index) { (*static_cast<Body*>(closure))(index); }, &body);
    }

    void run(int count, void (*task)(void* closure, int index), void* closure) const;
};

}  // namespace saltern::python
