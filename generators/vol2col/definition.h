#pragma once

#include "generators/common/definition.h"
#include "runtime/vol2col/contract.h"

namespace saltern::vol2col {

/// A volume's axes are (x, y, z, c, n). Col's are its outputs (x, y, z), its taps (i, j, k), and then (c, n).
generators::Definition vol2col_definition(const Formula& formula, const generators::Operands& operands);
generators::Definition col2vol_definition(const Formula& formula, const generators::Operands& operands);

}  // namespace saltern::vol2col
