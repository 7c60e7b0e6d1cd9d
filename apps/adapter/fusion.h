#pragma once

// Which of the nodes after a convolution its pass takes on. A host has only to recognise them.

#include <algorithm>
#include <span>

namespace saltern::adapter {

enum class Follower {
    norm,      ///< A batch norm in inference, which is folded into the weights and the bias.
    residual,  ///< The sum with a tensor of the result's shape, before or after the activation.
    activation,
};

/// Whether a pass that already ends with the `fused` nodes can take on the next one too.
inline bool can_fuse(std::span<const Follower> fused, Follower next) {
    return next == Follower::norm ? fused.empty() : std::ranges::find(fused, next) == fused.end();
}

}  // namespace saltern::adapter
