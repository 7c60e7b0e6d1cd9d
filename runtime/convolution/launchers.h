#pragma once

#include "runtime/convolution/contract.h"
#include "runtime/core/family_operation.h"

namespace saltern::convolution {

/// The launcher for the setup's method and pass, for any of the family's operators.
std::unique_ptr<const detail::Launcher> make_launcher(const detail::Setup<Variant>& setup);

using Family = detail::OperatorFamily<Variant, make_launcher>;

}  // namespace saltern::convolution
