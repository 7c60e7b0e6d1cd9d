#pragma once

#include <string>

#include "runtime/core/engine.h"
#include "runtime/core/operation.h"

namespace saltern::detail {

struct Rehearsal {
    std::string objection;  ///< Why a run would fail, if it would.
    size_t scratch_bytes = 0;
};

/// Goes through a run without touching a tensor, where only a kernel's own code knows what it needs: a GPU
/// kernel's threads and local memory, and the least extents that an autoscheduler's tiles fit.
Rehearsal rehearse(Engine& engine, const Implementation& row, const Launcher& launcher,
                   const Signature& signature);

}  // namespace saltern::detail
