#pragma once

#include "runtime/core/operation.h"
#include "runtime/core/run.h"
#include "runtime/correlation/blocking.h"
#include "runtime/correlation/pieces.h"
#include "runtime/repack/staging.h"

namespace saltern::correlation {

/// Runs any of the three passes, piece by piece. Kernels see images as [N, G, C, H, W] and costs as
/// [N, G, Ph, Pw, OH, OW], whatever the problem's layout and convention.
class Launcher final : public detail::Launcher {
public:
    Launcher(Spec spec, const Implementation& row, int threads);

    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// The result itself if the kernel can write it, or else room for what it will hold.
    View within_reach(detail::Staging& staging, const Geometry& piece, const View& result) const;

    void forward(detail::Run& run, std::span<const ConstView> inputs, const View& output) const;
    void backward(detail::Run& run, std::span<const ConstView> inputs, const View& output) const;

    Spec spec_;
    Implementation row_;
    Recipe recipe_;
    Pieces pieces_;
    Blocking blocking_;
    int threads_;
};

}  // namespace saltern::correlation
