#pragma once

#include "generators/common/definition.h"
#include "runtime/convolution/contract.h"

namespace saltern::convolution {

// Channels are innermost, since they fill a vector whatever the stride and the padding. An image's axes are
// (c, g, x, y, z, n), and a value for each channel has (c, g). The weights have the result's channel, g, the
// source's channel, and the taps along x, y and z. For their gradient, the small image counts as the result.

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
