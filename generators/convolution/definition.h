#pragma once

#include "generators/common/definition.h"
#include "runtime/convolution/contract.h"

namespace saltern::convolution {

// An image's axes are (x, y, z, c, g, n), and the weights' are (taps along x, y and z, the large image's
// channel, the small one's, g). A value for each channel has (c, g).

/// Defines the forward or the data gradient of a deconvolution or a convolution, as the
/// role and the inputs say.
generators::Definition image_definition(const Formula& formula, const generators::Operands& operands,
                                        Role role);

generators::Definition weights_definition(const Formula& formula, const generators::Operands& operands,
                                          bool transposed);

namespace winograd {

/// Defines one of Winograd's stages. The whole Winograd convolution uses `image_definition`.
generators::Definition stage_definition(const Formula& formula, const generators::Operands& operands,
                                        WinogradStage stage);

}  // namespace winograd

}  // namespace saltern::convolution
