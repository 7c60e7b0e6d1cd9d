#pragma once

#include "runtime/contract/description.h"
#include "runtime/core/operation.h"

namespace saltern::detail {

/// Runs any operator's definition, as an autoscheduler or a user has scheduled it: one call, on whole
/// tensors.
std::unique_ptr<const Launcher> definition_launcher(LogicalProblem problem, const Implementation& row,
                                                    Engine& engine);

}  // namespace saltern::detail
