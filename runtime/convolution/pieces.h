#pragma once

// A pass runs as pieces of its target. That bounds scratch, keeps indices within Halide's 32 bits, and leaves
// a piece in the cache from one phase to the next.

#include <array>

#include "runtime/convolution/phases.h"

namespace saltern::convolution {

/// Positions along the batch, z, y and x.
using Box = std::array<Range, 4>;
using Walks = std::array<Walk, 4>;

class Pieces {
public:
    /// In elements.
    struct Costs {
        int64_t source_channels;
        int64_t target_channels;
        int64_t budget;
        /// A piece is at least this many times as long as the part of its window that its neighbour reads
        /// too.
        int64_t overlaps = 1;
    };

    Pieces(const Walks& walks, const Costs& costs);

    [[nodiscard]] const Walks& walks() const { return walks_; }

    /// Bounds for any one piece.
    [[nodiscard]] double window_pixels() const;
    [[nodiscard]] double target_pixels() const;
    [[nodiscard]] double elements() const;

    [[nodiscard]] Box window(const Box& piece) const;

    template <typename Visit>
    void for_each(Visit visit) const {
        Box piece;
        descend<0>(piece, visit);
    }

    template <typename Visit>
    void for_each_phase(const Box& piece, Visit visit) const {
        const auto along = [&](int axis, auto inner) {
            for (int64_t index = 0; index < walks_[axis].phases(piece[axis].count); ++index) {
                inner(walks_[axis].phase(piece[axis], index));
            }
        };
        const Phase batch = walks_[0].phase(piece[0], 0);
        along(1, [&](const Phase& z) {
            along(2, [&](const Phase& y) {
                along(3, [&](const Phase& x) { visit(std::array{batch, z, y, x}); });
            });
        });
    }

private:
    template <size_t axis, typename Visit>
    void descend(Box& piece, Visit& visit) const {
        if constexpr (axis == 4) {
            visit(piece);
        } else {
            detail::for_each_range(walks_[axis].targets(), counts_[axis], 1, [&](const Range& range) {
                piece[axis] = range;
                descend<axis + 1>(piece, visit);
            });
        }
    }

    Walks walks_;
    Costs costs_;
    std::array<int64_t, 4> counts_{};
};

/// Cuts up an image of [N, z, y, x, C] whose pixels do not depend on their neighbours.
Pieces whole_pixels(const Dims& image, int64_t budget);

}  // namespace saltern::convolution
