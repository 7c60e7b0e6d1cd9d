#pragma once

#include "runtime/convolution/piecewise_sum.h"
#include "runtime/convolution/winograd/tiled_gradient.h"
#include "runtime/core/operation.h"

namespace saltern::convolution {

/// Runs the weights' gradient. A piece of the small image is packed as if it were weights, and its pixels are
/// the terms of the sum.
class WeightsLauncher final : public detail::Launcher {
public:
    /// `tile` names one of Winograd's tile shapes, or is `no_tile`.
    WeightsLauncher(const SweepSetup& setup, int tile);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] std::string method() const override;
    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// `sums` are [groups, large channels, z, y, x, columns].
    void add_piece(const Kernels& kernels, const ConstView& small, const ConstView& large, const Box& piece,
                   const View& sums, bool is_first) const;

    SweepSetup setup_;
    PiecewiseSum sum_;
    std::optional<winograd::TiledGradient> tiled_;
};

}  // namespace saltern::convolution
