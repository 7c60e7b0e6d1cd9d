#include "generators/convolution/winograd.h"

#include <algorithm>

#include "generators/convolution/winograd_matrices.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;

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

Transform transform_of(const Func& source, const Matrix& matrix) {
    Transform stages{.from = static_cast<int>(matrix[0].size()), .to = static_cast<int>(matrix.size())};
    if (source.dimensions() > 3) {
        stages.tiles = {Var("tile_x"), Var("tile_y"), Var("n")};
    }
    std::vector<Var> at = {stages.c, stages.j, stages.i};
    at.insert(at.end(), stages.tiles.begin(), stages.tiles.end());
    apply_along(1, matrix, source, stages.across, at);
    apply_along(2, matrix, stages.across, stages.transformed, at);
    return stages;
}

}  // namespace

Transform input_transform(int tile, const ImageParam& image, const Expr& left, const Expr& top) {
    const Expr width = image.dim(1).extent();
    const Expr height = image.dim(2).extent();
    const Var c("c"), j("j"), i("i"), tile_x("tile_x"), tile_y("tile_y"), n("n");
    const Expr x = left + tile * tile_x + j;
    const Expr y = top + tile * tile_y + i;
    // Multiplying by 0 or 1 costs one instruction, where a select would need a mask for each pixel.
    const auto inside = [](const Expr& at, const Expr& extent) {
        return select(at >= 0 && at < extent, 1.0F, 0.0F);
    };
    Func patches("patches");
    patches(c, j, i, tile_x, tile_y, n) =
        inside(x, width) * inside(y, height) * image(c, clamp(x, 0, width - 1), clamp(y, 0, height - 1), n);
    return transform_of(patches, matrices_of(tile).input);
}

Transform filter_transform(int tile, const Func& taps) {
    return transform_of(taps, matrices_of(tile).filter);
}

OutputStages output_transform(int tile, const Func& products, const Func& vectors, const Expr& has_bias,
                              const generators::Epilogue& epilogue) {
    OutputStages stages{transform_of(products, matrices_of(tile).output)};
    auto& [transform, x, y, result, image] = stages;
    const Var& c = transform.c;
    const Var& n = transform.tiles[2];
    const std::vector<Var> at = transform.transformed.args();
    result(at) = transform.transformed(at) + select(has_bias, vectors(c, 0), 0.0F);
    epilogue.apply(result, vectors(c, 1));
    image(c, x, y, n) = result(c, x % tile, y % tile, x / tile, y / tile, n);
    return stages;
}

}  // namespace saltern::convolution::winograd
