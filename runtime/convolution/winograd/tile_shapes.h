#pragma once

// The tiles of Winograd's minimal filtering that kernels are generated for.

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace saltern::convolution::winograd {

/// F(m,r) along one axis: m outputs of a filter with r taps, from m + r - 1 products. F(1,1) is the plain
/// sum.
struct Filtering {
    int outputs = 1;
    int taps = 1;

    [[nodiscard]] constexpr int points() const { return outputs + taps - 1; }

    /// A longer filter can then be cut into parts whose inputs are the following tiles, and so are already
    /// transformed.
    [[nodiscard]] constexpr bool takes_parts() const { return outputs == taps; }
};

struct TileShape {
    int id;                 ///< For the tiles of Winograd's own operators, this is their `tile`.
    std::string_view name;  ///< The value of a recipe's `tile`.
    Filtering along;
    int axes;  ///< It filters along that many axes.
    /// How many times a plain sum's rounding error its worst output has.
    double error_gain;

    [[nodiscard]] constexpr Filtering across() const { return axes == 2 ? along : Filtering{}; }
    [[nodiscard]] constexpr int points() const { return along.points() * across().points(); }
};

// A name gives the outputs and then the taps.
inline constexpr auto tile_shapes = std::to_array<TileShape>({
    {2, "2", {2, 3}, 2, 1.7},
    {4, "4", {4, 3}, 2, 7.5},
    {6, "6", {6, 3}, 2, 46},
    {7, "3x3/2x2", {3, 2}, 2, 2},
    {8, "5x5/2x2", {5, 2}, 2, 11},
    {9, "3x3/4x4", {3, 4}, 2, 6.1},
    {10, "4x4/4x4", {4, 4}, 2, 17},
    {11, "2x2/5x5", {2, 5}, 2, 5.6},
    {12, "4x4/5x5", {4, 5}, 2, 37},
    {13, "7/2", {7, 2}, 1, 11},
    {14, "4/3", {4, 3}, 1, 3.8},
    {15, "6/3", {6, 3}, 1, 9.5},
    {16, "4/4", {4, 4}, 1, 5.3},
    {17, "2/5", {2, 5}, 1, 3.4},
    {18, "6/5", {6, 5}, 1, 22},
    {19, "6/6", {6, 6}, 1, 35},
    {20, "6/7", {6, 7}, 1, 52},
});

/// The tiles of Winograd's own operators.
inline constexpr std::span<const TileShape> tiles_of_3x3 = std::span(tile_shapes).first(3);

constexpr const TileShape& tile_shape(int id) {
    return *std::ranges::find(tile_shapes, id, &TileShape::id);
}

}  // namespace saltern::convolution::winograd
