#pragma once

#include "runtime/convolution/kernels.h"
#include "runtime/convolution/pieces.h"
#include "runtime/core/operation.h"

namespace saltern::convolution {

/// Runs the passes that turn one image into the other: the forwards and the data gradients.
class ImageLauncher final : public detail::Launcher {
public:
    explicit ImageLauncher(const SweepSetup& setup);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] size_t scratch_bytes() const override;

    [[nodiscard]] detail::Packing packing() const override;
    void pack(detail::Run& run, const ConstView& weights, const View& packed) const override;

    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// Each of these computes one piece of the target, which must be in a layout that kernels take.
    void by_phases(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                   const PostOps& post_ops) const;
    void by_overlap_add(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                        const PostOps& post_ops) const;

    /// The pixels and taps of a phase, whose tensors are the piece's window and the piece. Along the batch,
    /// z, y and x, `tap_steps` say how far a tap moves in the weights.
    [[nodiscard]] Sweep sweep_of(const std::array<Phase, 4>& phases, const SweepTensors& tensors,
                                 const Box& window, const Box& piece, const Dims& tap_steps) const;

    /// Spreads a value for each output channel over the columns of the matrix product.
    void spread(const Kernels& kernels, const ConstView& channels, const View& columns) const;

    [[nodiscard]] int64_t vector_length() const;

    SweepSetup setup_;
    int64_t source_channels_;
    int64_t target_channels_;
    int64_t patch_;  // In the overlap-add form, the room for a source pixel's products.
    Pieces pieces_;
};

}  // namespace saltern::convolution
