#pragma once

// Winograd's method needs a dense correlation with stride 1. This finds one in any layer, axis by axis:
//
// - A gather's stride makes the source's phases more input channels, with a shorter kernel.
// - A scatter's stride makes the target's phases more output channels, with a shorter kernel reversed.
// - A dilation interleaves that many separate images, which are called its residues.
// - A long kernel is cut into parts, whose products add up in the transformed domain.
//
// An axis that the tile does not filter along has F(1,1), so each of its taps is a part.

#include "runtime/convolution/spec.h"
#include "runtime/convolution/winograd/tile_shapes.h"
#include "runtime/problem/range.h"

namespace saltern::convolution::winograd {

using detail::Range;

/// A position is an output of the dense correlation.
class TiledAxis {
public:
    TiledAxis() = default;
    TiledAxis(const Axis& axis, bool scatters, const Filtering& filtering)
        : axis_(axis), scatters_(scatters), filtering_(filtering) {}

    [[nodiscard]] const Filtering& filtering() const { return filtering_; }
    [[nodiscard]] int64_t residues() const { return axis_.kernel > 1 ? axis_.dilation : 1; }
    [[nodiscard]] int64_t source_phases() const {
        return scatters_ ? 1 : std::min(axis_.stride, axis_.kernel);
    }
    [[nodiscard]] int64_t target_phases() const { return scatters_ ? axis_.stride : 1; }
    [[nodiscard]] int64_t dense_taps() const { return detail::ceil_div(axis_.kernel, axis_.stride); }
    [[nodiscard]] int64_t parts() const { return detail::ceil_div(dense_taps(), filtering_.taps); }

    /// The adjacent positions that one tile of each residue covers.
    [[nodiscard]] int64_t cell() const { return filtering_.outputs * residues(); }

    [[nodiscard]] Range positions(const Range& targets) const;
    [[nodiscard]] int64_t all_positions() const {
        return positions({0, scatters_ ? axis_.large : axis_.small}).count;
    }

    /// Tiles are numbered with the residues innermost.
    [[nodiscard]] int64_t tiles(int64_t positions) const;
    /// Each further part reads the next tile of the same residue, so the source has more.
    [[nodiscard]] int64_t source_tiles(int64_t positions) const {
        return tiles(positions) + (parts() - 1) * residues();
    }

    // Each of these gives where a dense sequence begins in the layer's own tensor, and its step there. It may
    // begin outside the tensor.
    [[nodiscard]] Range sources(int64_t first_position, int64_t phase) const;
    [[nodiscard]] Range targets(int64_t first_position, int64_t phase) const;
    /// The step is negative for a scatter.
    [[nodiscard]] Range taps(int64_t phase) const;

private:
    Axis axis_;
    bool scatters_ = false;
    Filtering filtering_;
};

/// For the weights' gradient, the tile's outputs are the layer's taps, and its taps are the positions.
struct Tiling {
    Tiling(const Spec& spec, const TileShape& its_shape);

    /// Whether the shape can compute the problem, however slowly.
    static bool fits(const Spec& spec, const TileShape& shape, int lanes);

    /// The product of that number over the axes.
    [[nodiscard]] int64_t total(int64_t (TiledAxis::*number)() const) const {
        return (axes[0].*number)() * (axes[1].*number)() * (axes[2].*number)();
    }

    const TileShape* shape;
    /// A kernel filters along its x, and perhaps its y. This is the layer's axis that it sees as x.
    int main_axis = 2;
    std::array<TiledAxis, 3> axes;  ///< z, y and x.
};

}  // namespace saltern::convolution::winograd
