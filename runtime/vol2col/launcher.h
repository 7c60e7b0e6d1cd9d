#pragma once

#include "runtime/core/operation.h"
#include "runtime/vol2col/recipe.h"

namespace saltern::vol2col {

/// Runs a problem as pieces that a kernel can index, and whose copies are small.
class Launcher final : public detail::Launcher {
public:
    Launcher(Spec spec, const Implementation& row, int threads);

    [[nodiscard]] std::string objection() const override;
    [[nodiscard]] size_t scratch_bytes() const override;
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    /// col is [N, C, taps..., outputs...] with three of each. The others are volumes, and later lattices.
    struct Piece {
        View col;
        View volume;
        View start;
        std::array<Geometry, 3> geometry;
        bool accumulate;
    };

    void by_channels(detail::Run& run, const Piece& piece) const;
    void by_columns(detail::Run& run, const Piece& piece) const;
    void by_long_rows(detail::Run& run, const Piece& piece) const;
    void through_strips(detail::Run& run, Piece across, const std::array<int64_t, 2>& phases) const;
    void call(detail::Run& run, const Piece& piece) const;

    Spec spec_;
    Implementation row_;
    Recipe recipe_;
    int threads_;
    double channel_lattice_ = 1;  // In elements, as is the next.
    int64_t budget_;
    int64_t channel_strips_;  // What `by_long_rows` keeps of a channel's phase, or zero if that does not pay.
};

}  // namespace saltern::vol2col
