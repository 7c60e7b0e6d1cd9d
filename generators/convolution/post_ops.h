#pragma once

// What every method does to its finished sums.

#include "generators/common/indexing.h"
#include "generators/common/storage.h"
#include "generators/convolution/stages.h"

namespace saltern::convolution {

/// Adds a conditional update to `result` for each post-op. `channel` and `addend` are in terms of its Vars.
/// With a `storage`, the vectors have that type, and are never read past their ends.
void apply_post_ops(Func& result, const PostOpArguments<generators::InGenerator>& post_ops,
                    const Expr& channel, const Expr& addend,
                    const std::optional<generators::Storage>& storage = {});

/// For one problem, this compiles its activation in. That stays optional: only a long sum's last part has it.
void settle_activation(ActivationArguments<generators::InGenerator>& arguments, const Activation& activation);

ActivateStages activate(const ActivateArguments<generators::InGenerator>& arguments);

}  // namespace saltern::convolution
