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
};

}  // namespace saltern::python
