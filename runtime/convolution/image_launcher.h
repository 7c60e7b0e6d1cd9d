#pragma once

#include "runtime/convolution/kernels.h"
#include "runtime/convolution/pieces.h"
#include "runtime/convolution/winograd/tiled_product.h"
#include "runtime/core/operation.h"

namespace saltern::convolution {

/// Runs the passes that turn one image into the other: the forwards and the data gradients.
class ImageLauncher final : public detail::Launcher {
public:
    /// `tile` names one of Winograd's tile shapes, or is `no_tile`.
    ImageLauncher(const SweepSetup& setup, int tile);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] std::string method() const override;
    [[nodiscard]] size_t scratch_bytes() const override;

    /// Any transformed weights follow the plain ones, which serve pieces that are not finite.
    [[nodiscard]] detail::Packing packing() const override;
    void pack(detail::Run& run, const ConstView& weights, const View& packed) const override;

    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// Brings a piece's target and addend into a layout that kernels take, and computes it.
    void compute(const Kernels& kernels, SweepTensors tensors, const Box& piece,
                 const PostOps& post_ops) const;

    /// Each of these computes one piece. Of the tensors, only the source is the whole image.
    void by_phases(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                   const PostOps& post_ops) const;
    void by_overlap_add(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                        const PostOps& post_ops) const;
    void by_sliding(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                    const PostOps& post_ops) const;

    /// The pixels and taps of a phase, whose tensors are the piece's window and the piece. Along the batch,
    /// z, y and x, `tap_steps` say how far a tap moves in the weights.
    [[nodiscard]] Sweep sweep_of(const std::array<Phase, 4>& phases, const SweepTensors& tensors,
                                 const Box& window, const Box& piece, const Dims& tap_steps) const;

    /// Whether sweeping the borders apart, each with just its own taps, costs less than padding a copy.
    [[nodiscard]] bool gains_by_skipping_padding() const;

    /// Spreads a value for each output channel over the columns of the matrix product.
    void spread(const Kernels& kernels, const ConstView& channels, const View& columns) const;

    [[nodiscard]] int64_t vector_length() const;
    /// The channels that a kernel takes at a time, if its lanes are the image's own channels, and
    /// otherwise 1.
    [[nodiscard]] int64_t least_channels() const;

    SweepSetup setup_;
    std::optional<winograd::TiledProduct> tiled_;
    int64_t source_channels_;
    int64_t target_channels_;
    int64_t patch_;  // In the overlap-add form, the room for a source pixel's products.
    Dims plain_weights_;
    Sharing sharing_;
    bool skips_padding_;
};

}  // namespace saltern::convolution
