#pragma once

#include "runtime/convolution/contract.h"
#include "runtime/core/family_operation.h"

namespace saltern::convolution::grid {

/// Runs any pass as one grid, and if need be a join.
std::unique_ptr<const detail::Launcher> make_launcher(const detail::Setup<Variant>& setup);

/// Runs Winograd's whole convolution as two transforms, with a grid between them.
std::unique_ptr<const detail::Launcher> winograd_launcher(const detail::Setup<Variant>& setup);

}  // namespace saltern::convolution::grid
