#pragma once

#include "runtime/convolution/kernels.h"
#include "runtime/convolution/pieces.h"
#include "runtime/core/operation.h"

namespace saltern::convolution {

/// Runs the weights' gradient. A piece of the small image is packed as if it were weights, and its pixels are
/// the terms of the sum. Pieces are added in order, so results repeat.
class WeightsLauncher final : public detail::Launcher {
public:
    explicit WeightsLauncher(const SweepSetup& setup);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// `sums` are [groups, large channels, z, y, x, columns].
    void add_piece(const Kernels& kernels, const ConstView& small, const ConstView& large, const Box& piece,
                   const View& sums, PostOps& post_ops) const;

    SweepSetup setup_;
    Pieces pieces_;
};

}  // namespace saltern::convolution
