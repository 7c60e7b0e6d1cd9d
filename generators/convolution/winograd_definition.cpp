// Winograd's stages for output tiles of m x m, whose input patches are m + 2 on a side:
//
//     input:    V[i, j, c, tile] = (B' patch B)[i, j]
//     filter:   U[i, j, o, c]    = (G weights[o, c] G')[i, j]
//     product:  M[i, j, o, tile] = sum of U[i, j, o, c] * V[i, j, c, tile] over c
//     output:   y[o, m * tile + (i, j)] = activation((A' M[o, tile] A)[i, j] + bias[o])

#include "generators/convolution/definition.h"
#include "generators/convolution/winograd_matrices.h"

namespace saltern::convolution::winograd {
namespace {

using namespace Halide;
using namespace generators;

/// The matrix times the source, along that one of its dimensions.
Func times(const Matrix& matrix, const Func& source, size_t dimension, const std::string& name) {
    const std::vector<Var> vars = source.args();
    std::vector<Expr> place(vars.begin(), vars.end());
    std::vector<Expr> rows(matrix.size(), 0.0F);
    for (size_t row = 0; row < matrix.size(); ++row) {
        for (size_t column = 0; column < matrix[row].size(); ++column) {
            place[dimension] = static_cast<int>(column);
            const auto factor = static_cast<float>(matrix[row][column]);
            rows[row] = factor != 0 ? rows[row] + factor * source(place) : rows[row];
        }
    }
    Func product(name);
    product(vars) = mux(vars[dimension], rows);
    return product;
}

/// matrix * source * matrix', on the source's last two dimensions.
Func on_both_sides(const Matrix& matrix, const Func& source) {
    const size_t j = source.args().size() - 2;
    return times(matrix, times(matrix, source, j, "along_rows"), j + 1, "transformed");
}

}  // namespace

Definition stage_definition(const Formula& formula, const Operands& operands, WinogradStage stage) {
    const Var x("x"), y("y"), tile_x("tile_x"), tile_y("tile_y"), tile("tile"), point("point");
    const Var i("i"), j("j"), c("c"), o("o"), n("n");
    const int m = formula.tile;
    const Matrices matrices = mace_matrices(m);
    Func tiles("tiles"), output("output");
    if (stage == WinogradStage::input) {
        const Func padded = zero_padded(operands.tensor("x"), {x, y, c, n}, {x, y});
        tiles(tile_x, tile_y, n, c, j, i) = padded(m * tile_x + j - constant(formula.axes[0].pad),
                                                   m * tile_y + i - constant(formula.axes[1].pad), c, n);
        output(tiles.args()) = on_both_sides(matrices.input, tiles)(tiles.args());
    } else if (stage == WinogradStage::filter) {
        tiles(c, o, j, i) = operands.tensor("weights")(j, i, c, o);
        output(c, o, j, i) = on_both_sides(matrices.filter, tiles)(c, o, j, i);
    } else if (stage == WinogradStage::product) {
        const Tensor& u = operands.tensor("u");
        const RDom r(0, u.extents[0], "channels");
        Func sums("sums");
        sums(tile, o, point) += u(r, o, point) * operands.tensor("v")(tile, r, point);
        output(tile, o, point) = sums(tile, o, point);
    } else {
        tiles(tile_x, tile_y, n, o, j, i) = operands.tensor("m")(tile_x, tile_y, n, o, j, i);
        const Expr sum = on_both_sides(matrices.output, tiles)(x / m, y / m, n, o, x % m, y % m);
        const Expr biased = formula.bias ? sum + operands.tensor("bias")(o) : sum;
        output(x, y, o, n) = operands.activated(formula.activation, biased, {o});
    }
    return {output};
}

}  // namespace saltern::convolution::winograd
