#pragma once

// What the forward pass and the gradients share: their pieces, and where each piece's windows lie.

#include "runtime/core/family_operation.h"
#include "runtime/core/kernel_call.h"
#include "runtime/lookup/pyramid.h"
#include "runtime/sampling/pieces.h"

namespace saltern::lookup {

using sampling::Piece;
using sampling::Pieces;

class WindowsLauncher : public detail::Launcher {
public:
    [[nodiscard]] std::string objection() const override;

protected:
    /// A piece's scratch is about that many elements.
    WindowsLauncher(const detail::Setup<Variant>& setup, int64_t elements);

    /// One piece's windows, on one level at a time.
    class Sight {
    public:
        Sight(const WindowsLauncher& launcher, detail::Run& run, const Piece& piece, const ConstView& coords);

        /// Fills in the origins for that level.
        Aim<detail::OnHost> aim_at(int64_t level) const;

        [[nodiscard]] const View& origins() const { return origins_; }
        [[nodiscard]] const View& cells() const { return cells_; }

    private:
        const WindowsLauncher& launcher_;
        detail::Run& run_;
        int64_t first_row_;
        detail::Staging staging_;
        ConstView coords_;
        View origins_;
        View cells_;
    };

    [[nodiscard]] Pyramid pyramid_of(int64_t images) const { return {spec_, row_, windows_, images}; }

    /// A bound on the scratch for one piece.
    [[nodiscard]] int64_t piece_elements() const;

    Spec spec_;
    Implementation row_;
    sampling::Arrangement arrangement_;
    sampling::Windows windows_;
    Pieces pieces_;
};

std::unique_ptr<const detail::Launcher> forward_launcher(const detail::Setup<Variant>& setup);
std::unique_ptr<const detail::Launcher> backward_launcher(const detail::Setup<Variant>& setup);

}  // namespace saltern::lookup
