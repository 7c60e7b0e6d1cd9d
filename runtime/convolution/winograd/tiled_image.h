#pragma once

// What the image passes and the weights' gradient both do with a piece's tiles.

#include <cmath>

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/pieces.h"
#include "runtime/convolution/winograd/transforms.h"

namespace saltern::convolution::winograd {

/// An index along each of z, y and x.
using Indices = std::array<int64_t, 3>;

/// Calls `visit` with each combination of indices below these counts, and with its number in row-major order.
template <typename Visit>
void for_each_index(const Indices& counts, const Visit& visit) {
    for (int64_t number = 0; number < counts[0] * counts[1] * counts[2]; ++number) {
        visit(Indices{number / counts[2] / counts[1], number / counts[2] % counts[1], number % counts[2]},
              number);
    }
}

/// Collects what `of_axis` gives for z, y and x.
template <typename Function>
auto per_axis(const Function& of_axis) {
    return std::array{of_axis(0), of_axis(1), of_axis(2)};
}

/// The tiles that cover one piece of a layer's target, or for the weights' gradient, of its small image.
class TiledPiece {
public:
    TiledPiece(const Tiling& tiling, const Box& piece);

    /// The shapes of its tiles with that many channels, as [points, N, z, y, x, C].
    [[nodiscard]] Dims shape(int64_t channels) const;
    [[nodiscard]] Dims source_shape(int64_t channels) const;

    /// The source's phases become consecutive ranges of the tiles' channels. `window` says where `image`
    /// lies.
    void transform_source(detail::Run& run, const Transforms& transforms, const ConstView& image,
                          const Box& window, const View& tiles) const;

    /// Calls `visit` with each residue's share of the tiles, and with its first positions.
    template <typename Pointer, typename Visit>
    void for_each_residue(const BasicView<Pointer>& tiles, const Visit& visit) const {
        const auto residues = [&](int axis) {
            return std::min(tiling_.axes[axis].residues(), positions_[axis].count);
        };
        for_each_index(per_axis(residues), [&](const Indices& residue, int64_t /*number*/) {
            BasicView<Pointer> own = tiles;
            for (int axis = 0; axis < 3; ++axis) {
                const int64_t step = tiling_.axes[axis].residues();
                own = detail::slice(
                    own, 2 + axis,
                    {residue[axis], detail::ceil_div(own.shape[2 + axis] - residue[axis], step), step});
            }
            visit(own, per_axis([&](int axis) { return positions_[axis].begin + residue[axis]; }));
        });
    }

    /// Where that phase of the targets from these positions on lies in the piece.
    [[nodiscard]] Sampling targets(const Indices& first_positions, const Indices& phase) const;

private:
    const Tiling& tiling_;
    Box piece_;
    std::array<Range, 3> positions_;
};

/// Makes pieces of whole tiles.
AxisMappings in_cells(const Tiling& tiling, AxisMappings axes);

/// A bound on any one of the pieces, whatever its place among the phases.
TiledPiece largest_piece(const Tiling& tiling, const Pieces& pieces);

std::string name_of(const TileShape& shape);

/// The first, the second and the last point along each axis. Between them, they depend on a patch's every
/// input.
template <typename Visit>
void for_each_telling_point(const TileShape& shape, const Visit& visit) {
    const int width = shape.along.points();
    const int height = shape.across().points();
    for (int i = 0; i < height; i = i == 1 ? height - 1 : i + 1) {
        for (const int j : {0, 1, width - 1}) {
            visit(i * width + j);
        }
    }
}

inline const float* first_element(const ConstView& on_host) {
    return static_cast<const float*>(on_host.data) +
           on_host.byte_offset / static_cast<int64_t>(sizeof(float));
}

/// Whether a product is finite, and so far from overflowing that the output transform cannot.
inline bool is_tame(float product) {
    return std::abs(product) < 0x1p100F;
}

}  // namespace saltern::convolution::winograd
