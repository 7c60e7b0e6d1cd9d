#pragma once

// What every method does to its finished sums.

#include "generators/common/kernel_generator.h"
#include "generators/convolution/stages.h"

namespace saltern::convolution {

/// The launcher keeps a kernel inside its tensors, which Halide cannot see from numbers given at run time.
Expr read(const Halide::ImageParam& flat, const Expr& place);

/// Adds a conditional update to `result` for each post-op. `channel` and `addend` are in terms of its Vars.
void apply_post_ops(Func& result, const PostOpArguments<generators::InGenerator>& post_ops,
                    const Expr& channel, const Expr& addend);

/// For one problem, this compiles its activation in. That stays optional: only a long sum's last part has it.
void settle_activation(ActivationArguments<generators::InGenerator>& arguments, const Activation& activation);

ActivateStages activate(const ActivateArguments<generators::InGenerator>& arguments);

}  // namespace saltern::convolution
