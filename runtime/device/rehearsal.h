#pragma once

#include <string>

#include "runtime/core/engine.h"
#include "runtime/core/operation.h"

namespace saltern::detail {

struct Rehearsal {
    std::string objection;  ///< Which of the device's limits a launch would pass, if any.
    size_t scratch_bytes = 0;
};

/// Goes through a run without touching the device. Only a kernel's own host code knows exactly how many
/// threads and how much local memory it will ask for.
Rehearsal rehearse(Engine& engine, const Launcher& launcher, const Signature& signature);

}  // namespace saltern::detail
