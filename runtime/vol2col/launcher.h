#pragma once

#include "runtime/core/family_operation.h"
#include "runtime/vol2col/contract.h"

namespace saltern::vol2col {

/// Runs a problem as pieces that a kernel can index, and whose copies are small.
class Launcher final : public detail::Launcher {
public:
    explicit Launcher(const detail::Setup<Variant>& setup);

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
        Geometries<int64_t> geometry;
        bool accumulate;
    };

    void by_channels(detail::Run& run, const Piece& piece) const;
    void by_columns(detail::Run& run, const Piece& piece) const;
    void by_long_rows(detail::Run& run, const Piece& piece) const;
    void through_strips(detail::Run& run, Piece across, const std::array<int64_t, 2>& phases) const;
    void call(detail::Run& run, const Piece& piece) const;

    Spec spec_;
    Variant variant_;
    Implementation row_;
    int threads_;
    double channel_lattice_ = 1;  // The elements in one channel's lattice. `budget_` counts elements too.
    int64_t budget_;
    int64_t channel_strips_;  // What `by_long_rows` keeps of a channel's phase, or zero if that does not pay.
};

}  // namespace saltern::vol2col
