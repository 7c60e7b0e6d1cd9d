#pragma once

#include "generators/common/definition.h"
#include "runtime/correlation/contract.h"

namespace saltern::correlation {

/// An image's axes are (x, y, c, g, n). The costs' are (x, y, v, u, g, n), where v and u count the horizontal
/// and the vertical displacements.
generators::Definition forward_definition(const Formula& formula, const generators::Operands& operands);
generators::Definition backward_definition(const Formula& formula, const generators::Operands& operands,
                                           bool of_b);

}  // namespace saltern::correlation
