#pragma once

#include <memory>

#include "runtime/core/operation.h"
#include "runtime/winograd/spec.h"

namespace saltern::winograd {

/// All four stages, a block of tiles at a time.
std::unique_ptr<const detail::Launcher> fused_launcher(const Spec& spec, const Implementation& row, int tile,
                                                       int threads);

/// One of them, between tensors in MACE's layouts.
std::unique_ptr<const detail::Launcher> stage_launcher(const Spec& spec, const Implementation& row,
                                                       int threads);

}  // namespace saltern::winograd
