#include "generators/convolution/winograd.h"

#include <algorithm>

#include "generators/convolution/post_ops.h"
#include "generators/lowering/expressions.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;
using namespace generators;

/// Whether two adjacent columns differ only in their signs.
bool twins(const Matrix& matrix, size_t column) {
    return column + 1 < matrix[0].size() && std::ranges::all_of(matrix, [&](const auto& row) {
               return std::abs(row[column]) == std::abs(row[column + 1]);
           });
}

/// The interpolation points come in pairs of opposite sign. So either twin columns, or the even and the odd
/// terms of twin rows, give sums that several rows share. Writing those sums identically lets the compiler
/// compute each of them once.
Expr row_times(const Matrix& matrix, const std::vector<double>& row, const std::vector<Expr>& values) {
    std::array<Expr, 2> sums = {0.0F, 0.0F};
    std::array<double, 2> signs = {0, 0};
    for (size_t column = 0; column < row.size(); ++column) {
        const double factor = row[column];
        const size_t parity = column % 2;
        Expr term = values[column];
        if (twins(matrix, column)) {
            ++column;
            term = row[column] == factor ? term + values[column] : term - values[column];
        }
        if (factor != 0) {
            signs.at(parity) = signs.at(parity) != 0 ? signs.at(parity) : std::copysign(1, factor);
            sums.at(parity) += static_cast<float>(factor * signs.at(parity)) * term;
        }
    }
    const Expr even = signs[0] < 0 ? -sums[0] : sums[0];
    return signs[1] < 0 ? even - sums[1] : even + sums[1];
}

void apply_along(size_t dimension, const Matrix& matrix, const Func& source, Func& target,
                 const std::vector<Var>& at) {
    std::vector<Expr> values;
    for (size_t column = 0; column < matrix[0].size(); ++column) {
        std::vector<Expr> place(at.begin(), at.end());
        place[dimension] = static_cast<int>(column);
        values.emplace_back(source(place));
    }
    std::vector<Expr> rows;
    for (const std::vector<double>& row : matrix) {
        rows.push_back(row_times(matrix, row, values));
    }
    target(at) = mux(at[dimension], rows);
}

Expr lies_within(const Expr& position, const Expr& extent) {
    return position >= 0 && position < extent;
}

}  // namespace

Transform transform_of(const Func& source, const TileMatrices& matrices) {
    Transform stages{.from = static_cast<int>(matrices.x[0].size()),
                     .to = static_cast<int>(matrices.x.size()),
                     .rows = static_cast<int>(matrices.y.size())};
    stages.tiles.resize(source.dimensions() - 3);
    std::vector<Var> at = {stages.c, stages.j, stages.i};
    at.insert(at.end(), stages.tiles.begin(), stages.tiles.end());
    apply_along(2, matrices.y, source, stages.down, at);
    apply_along(1, matrices.x, stages.down, stages.transformed, at);
    return stages;
}

InputStages input_transform(const TileMatrices& matrices, const InputArguments<InGenerator>& arguments) {
    const auto& [first, step, image, tiles] = arguments;
    const Var c("c"), j("j"), i("i"), tile_x("tile_x"), tile_y("tile_y"), z("z"), n("n");
    const PerAxis<Expr> pixel = {first[0] + step[0] * tile_x + j, first[1] + step[1] * tile_y + i,
                                 first[2] + step[2] * z};
    // With a factor for each axis, a GPU thread needs no register for each pixel's.
    Expr inside = 1.0F;
    std::vector<Expr> nearest = {c};
    for (const int axis : {0, 1, 2}) {
        const Expr extent = image.dim(axis + 1).extent();
        inside *= one_if(lies_within(pixel.at(axis), extent));
        nearest.push_back(clamp(pixel.at(axis), 0, extent - 1));
    }
    nearest.emplace_back(n);
    InputStages stages;
    stages.inside(j, i, tile_x, tile_y, z, n) = inside;
    // Multiplying by 0 or 1 costs one instruction, where a select would need a mask for each pixel.
    stages.patches(c, j, i, tile_x, tile_y, z, n) =
        stages.inside(j, i, tile_x, tile_y, z, n) * image(nearest);
    stages.transform = transform_of(stages.patches, matrices);
    return stages;
}

OutputStages output_transform(const TileMatrices& matrices, const OutputArguments<InGenerator>& arguments) {
    const auto& [first, extent, post_ops, products, addend, patches] = arguments;
    OutputStages stages{transform_of(products, matrices)};
    auto& [transform, result, output] = stages;
    const auto& [c, j, i, tiles, from, to, rows, down, transformed] = transform;
    const std::vector<Var> at = transformed.args();
    const Expr inside = lies_within(first[0] + to * tiles[0] + j, extent[0]) &&
                        lies_within(first[1] + rows * tiles[1] + i, extent[1]) &&
                        lies_within(first[2] + tiles[2], extent[2]);
    result(at) = transformed(at);
    apply_post_ops(result, post_ops, c, load_if(opaque(inside), addend(at)));
    output(at) = store_if(inside, result(at));
    return stages;
}

}  // namespace saltern::convolution::winograd
