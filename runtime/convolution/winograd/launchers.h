#pragma once

#include "runtime/convolution/contract.h"
#include "runtime/core/family_operation.h"

namespace saltern::convolution::winograd {

/// One stage, between tensors in MACE's layouts.
std::unique_ptr<const detail::Launcher> stage_launcher(const detail::Setup<Variant>& setup);

}  // namespace saltern::convolution::winograd
