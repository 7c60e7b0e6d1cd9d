#pragma once

#include "generators/common/definition.h"
#include "runtime/lookup/contract.h"

namespace saltern::lookup {

/// runtime/lookup/spec.h has each tensor's axes.
generators::Definition forward_definition(const Formula& formula, const generators::Operands& operands);
generators::Definition backward_definition(const Formula& formula, const generators::Operands& operands);

}  // namespace saltern::lookup
