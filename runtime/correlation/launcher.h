#pragma once

#include "runtime/core/family_operation.h"
#include "runtime/core/kernel_call.h"
#include "runtime/core/staging.h"
#include "runtime/correlation/blocking.h"
#include "runtime/correlation/pieces.h"

namespace saltern::correlation {

/// Runs any of the three passes, piece by piece.
class Launcher final : public detail::Launcher {
public:
    explicit Launcher(const detail::Setup<Variant>& setup);

    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// The result itself if the kernel can write it, or else room for what it will hold.
    View writable_view(detail::Staging& staging, const Geometry& piece, const View& result) const;

    [[nodiscard]] PieceArguments<detail::OnHost> arguments_for(const Geometry& piece) const;

    void forward(detail::Run& run, std::span<const ConstView> inputs, const View& output) const;
    void backward(detail::Run& run, std::span<const ConstView> inputs, const View& output) const;

    Spec spec_;
    Variant variant_;
    Implementation row_;
    Pieces pieces_;
    Blocking blocking_;
    int threads_;
};

}  // namespace saltern::correlation
