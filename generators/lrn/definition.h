#pragma once

#include "generators/common/definition.h"
#include "runtime/lrn/contract.h"

namespace saltern::lrn {

/// Each tensor's axes are (x, y, z, c, n).
generators::Definition forward_definition(const Formula& formula, const generators::Operands& operands);
generators::Definition backward_definition(const Formula& formula, const generators::Operands& operands);

/// Picks the forward or the gradient, and adapts it to tensors whose channels come in blocks.
generators::Definition definition_for(const Spec& spec, const generators::Operands& operands);

}  // namespace saltern::lrn
