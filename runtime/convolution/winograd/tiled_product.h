#pragma once

#include "runtime/convolution/winograd/tiled_image.h"

namespace saltern::convolution::winograd {

/// The memory that follows a dense tensor.
template <typename Pointer>
BasicView<Pointer> following(const BasicView<Pointer>& tensor) {
    return detail::slice(detail::reshaped(tensor, {1}), 0, {tensor.shape.elements(), 1});
}

/// Computes pieces of an image pass by Winograd's method. A piece's tiles pass through the input transform, a
/// sweep for all points, and the output transform, while they are in the cache.
class TiledProduct {
public:
    TiledProduct(const SweepSetup& setup, const TileShape& shape);

    [[nodiscard]] std::string name() const { return name_of(*tiling_.shape); }
    [[nodiscard]] AxisMappings in_cells(const AxisMappings& axes) const {
        return winograd::in_cells(tiling_, axes);
    }
    [[nodiscard]] Pieces::Costs costs() const;
    [[nodiscard]] double scratch_elements(const Sharing& sharing) const;

    /// The transformed weights are [groups, points, target phases, panels, parts..., source phases, depth,
    /// width].
    [[nodiscard]] double packed_elements() const;
    [[nodiscard]] std::string format() const;
    void pack(const Kernels& kernels, const ConstView& plain, const View& packed) const;

    /// The tensors' weights are the plain ones, which the transformed ones follow. A transform would spread a
    /// NaN over its tile, so on a CPU, this writes nothing and returns false if it meets one.
    [[nodiscard]] bool compute(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                               const Box& window, const PostOps& post_ops) const;

private:
    /// Whether each point's products can take the place of the point before's source, which halves the
    /// memory.
    [[nodiscard]] bool overwrites_source(bool alone) const { return alone && can_overwrite_; }

    void multiply(const Kernels& kernels, const SweepTensors& tensors, int64_t group) const;
    [[nodiscard]] bool are_tame(const ConstView& products) const;

    Tiling tiling_;
    Transforms transforms_;
    GemmShape gemm_;
    int64_t source_phases_;
    int64_t target_phases_;
    int64_t depth_;        // A group's channels in all the source's phases.
    int64_t terms_;        // Those of all the parts.
    int64_t columns_;      // A group's channels in all the target's phases, each of which has whole panels.
    int64_t source_room_;  // The channels of a tile in scratch.
    int64_t product_room_;
    bool can_overwrite_;
};

}  // namespace saltern::convolution::winograd
