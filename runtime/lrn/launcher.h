#pragma once

#include "runtime/core/family_operation.h"
#include "runtime/core/pieces.h"
#include "runtime/lrn/contract.h"

namespace saltern::lrn {

/// Brings a problem's axes into the kernel's order, and runs it in pieces that hold whole windows.
class Launcher final : public detail::Launcher {
public:
    explicit Launcher(const detail::Setup<Variant>& setup);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// The inputs are x and grad. The forward has x in both places.
    using Tensors = detail::ZippedViews<2>;
    using Extents = PerAxis<int64_t>;

    void by_blocks(detail::Run& run, const Tensors& all, bool gives_omega) const;
    void order_axes(Tensors& tensors) const;
    void by_pieces(detail::Run& run, const Tensors& tensors, int64_t width, bool gives_omega) const;
    void call(detail::Run& run, const Tensors& tensors, int64_t width, bool gives_omega) const;

    [[nodiscard]] int64_t halo(int axis) const { return window_.at(axis).halo() * (axis == 0 ? pitch_ : 1); }

    /// What a CPU's task covers of a piece with these extents.
    [[nodiscard]] Extents task_extents(const Extents& piece) const;

    /// A bound on the elements of one of that task's stages.
    [[nodiscard]] double stage_elements(const Extents& task) const;

    Spec spec_;
    Variant variant_;
    Implementation row_;
    int threads_;
    int lanes_;
    Window<int64_t> window_;
    int64_t pitch_;            // The distance between the window's taps along x.
    PerAxis<bool> whole_{};    // Whether a piece must hold all of that axis.
    int64_t least_piece_ = 1;  // These three sizes count elements.
    int64_t staged_piece_;
    double largest_stage_;
};

}  // namespace saltern::lrn
