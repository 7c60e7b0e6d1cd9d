#pragma once

// Which of the nodes after a convolution its pass takes on. A host has only to recognise them.

#include <algorithm>
#include <cstdint>
#include <span>

namespace saltern::adapter {

enum class Follower {
    norm,      ///< A batch norm in inference, which is folded into the weights and the bias.
    residual,  ///< The sum with a tensor of the result's shape, before or after the activation.
    activation,
};

/// Whether a pass that already ends with the `fused` nodes should take on the next one too. Each of the
/// layer's results is a sum of that many `terms`.
inline bool can_fuse(std::span<const Follower> fused, Follower next, int64_t terms) {
    const auto has = [&](Follower follower) { return std::ranges::find(fused, follower) != fused.end(); };
    // A longer sum is cut into parts whose weights fit the cache, but not if a residual follows its
    // activation.
    constexpr int64_t longest_whole_sum = 2048;
    if (next == Follower::residual && has(Follower::activation) && terms > longest_whole_sum) {
        return false;
    }
    return next == Follower::norm ? fused.empty() : !has(next);
}

}  // namespace saltern::adapter
