#pragma once

#include "generators/common/definition.h"
#include "runtime/deformable/contract.h"

namespace saltern::deformable {

/// runtime/deformable/spec.h has each tensor's axes.
generators::Definition forward_definition(const Formula& formula, const generators::Operands& operands);
generators::Definition backward_definition(const Formula& formula, const generators::Operands& operands);

}  // namespace saltern::deformable
