#pragma once

#include "runtime/core/operation.h"
#include "runtime/lrn/recipe.h"

namespace saltern::lrn {

/// Brings a problem's axes into the kernel's order, and runs it in pieces that hold whole windows.
class Launcher final : public detail::Launcher {
public:
    Launcher(Spec spec, const Implementation& row, int threads);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    struct Tensors;
    using Extents = std::array<int64_t, window_rank>;

    void by_blocks(detail::Run& run, const Tensors& all, bool omega) const;
    void arrange(Tensors& tensors) const;
    void run_pieces(detail::Run& run, const Tensors& tensors, int64_t width, bool omega) const;
    void call(detail::Run& run, const Tensors& tensors, int64_t width, bool omega) const;

    [[nodiscard]] int64_t halo(int axis) const { return window_.at(axis).halo() * (axis == 0 ? pitch_ : 1); }

    /// What a CPU's task covers of a piece with these extents.
    [[nodiscard]] Extents task_extents(const Extents& piece) const;

    /// A bound on the elements of one of that task's stages.
    [[nodiscard]] double stage_elements(const Extents& task) const;

    Spec spec_;
    Implementation row_;
    Recipe recipe_;
    int threads_;
    int lanes_;
    std::array<Reach, window_rank> window_;
    int64_t pitch_;                          // Between the window's taps along x.
    std::array<bool, window_rank> whole_{};  // Whether a piece must hold all of that axis.
    int64_t least_piece_ = 1;                // In elements, as are the next two.
    int64_t staged_piece_;
    double largest_stage_;
};

}  // namespace saltern::lrn
