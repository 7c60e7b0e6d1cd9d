#pragma once

#include <string>

#include "runtime/core/engine.h"
#include "runtime/core/operation.h"

namespace saltern::detail {

struct DryRun {
    std::string objection;  ///< Why a run would fail, if it would.
    size_t scratch_bytes = 0;
};

/// Only a GPU kernel's own host code knows its threads, its local memory and its scratch. So this goes
/// through a whole run on the engine's device, with a queue that launches nothing.
DryRun dry_run(Engine& engine, const Launcher& launcher, const Signature& signature);

}  // namespace saltern::detail
