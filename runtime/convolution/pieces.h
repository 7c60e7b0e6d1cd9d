#pragma once

// A pass runs as pieces of its target. That bounds scratch, keeps indices within Halide's 32 bits, and leaves
// a piece in the cache from one phase to the next.

#include <array>

#include "runtime/convolution/phases.h"
#include "runtime/core/pieces.h"

namespace saltern::convolution {

/// Positions along the batch, z, y and x.
using Box = std::array<Range, 4>;
using AxisMappings = std::array<AxisMapping, 4>;

class Pieces {
public:
    /// These size the pieces. The budget counts elements.
    struct Costs {
        int64_t source_channels;
        int64_t target_channels;
        int64_t budget;
        int64_t least_halos =
            1;  ///< Along each axis, a piece is at least this many times as long as its halo.
    };

    Pieces(const AxisMappings& axes, const Costs& costs);

    [[nodiscard]] const AxisMappings& axes() const { return axes_; }

    /// These are upper bounds for any one piece.
    [[nodiscard]] double window_pixels() const;
    [[nodiscard]] double target_pixels() const;
    [[nodiscard]] double elements() const;

    [[nodiscard]] Box window(const Box& piece) const;

    template <typename Visit>
    void for_each(Visit visit) const {
        std::array<detail::Cut, 4> cuts;
        std::ranges::transform(axes_, counts_, cuts.begin(), [](const AxisMapping& mapping, int64_t count) {
            return detail::Cut{mapping.targets(), count};
        });
        detail::for_each_piece(cuts, visit);
    }

    template <typename Visit>
    void for_each_phase(const Box& piece, Visit visit) const {
        const auto along = [&](int axis, auto inner) {
            for (int64_t index = 0; index < axes_[axis].phases(piece[axis].count); ++index) {
                inner(axes_[axis].phase(piece[axis], index));
            }
        };
        const Phase batch = axes_[0].phase(piece[0], 0);
        along(1, [&](const Phase& z) {
            along(2, [&](const Phase& y) {
                along(3, [&](const Phase& x) { visit(std::array{batch, z, y, x}); });
            });
        });
    }

private:
    /// Cuts the axes, outermost first, each into the fewest parts that bring a piece within the budget.
    void cut_to(int64_t budget, bool heed_halos);

    AxisMappings axes_;
    Costs costs_;
    std::array<int64_t, 4> counts_{};
};

/// Cuts up an image of [N, z, y, x, C] whose pixels do not depend on their neighbours.
Pieces whole_pixels(const Dims& image, int64_t budget);

}  // namespace saltern::convolution
