// RAFT's look-up. Level l of the pyramid holds the means of b's whole blocks of 2^l pixels a side:
//
//     X = coords_x[y, x] / 2^l + u - radius, and Y likewise with v
//     output[l, u, v, y, x] = gain * sum of a[c, y, x] * bilinear(pyramid[l, c], Y, X) over c
//
// A pixel's samples share their fractions. So the sums are taken at whole positions, its cells, and sampled
// afterwards. With one axis, only the width is pooled, and Y is y.

#include "generators/lookup/definition.h"

#include "generators/sampling/position.h"

namespace saltern::lookup {
namespace {

using namespace Halide;
using namespace generators;
using sampling::Position;

const Var x("x"), y("y"), c("c"), i("i"), j("j"), u("u"), v("v"), l("l"), n("n");

/// The sizes of level l.
struct Level {
    Level(const Formula& formula, const Tensor& b, const Expr& index)
        : block{formula.axes == 2 ? 1 << index : 1, 1 << index},
          size{formula.axes == 2 ? b.extents[1] >> index : b.extents[1], b.extents[0] >> index} {}

    /// What a pixel of b adds to its block's mean. Blocks past the level's edge are zero.
    [[nodiscard]] Expr share_of(const Expr& pixel, const Expr& column, const Expr& row) const {
        return select(column < size.width && row < size.height, pixel / (block.height * block.width), 0.0F);
    }

    Size<Expr> block;
    Size<Expr> size;
};

/// The first sample of a pixel's window on level l.
struct Corner {
    Corner(const Formula& formula, const Operands& operands, const Expr& column, const Expr& row) {
        const auto along = [&](int axis) {
            return sampling::position_of(operands.tensor("coords")(column, row, axis, n), 1.0F / (1 << l))
                .moved(-constant(formula.radius));
        };
        across = along(0);
        down = formula.axes == 2 ? along(1) : Position{row, 0.0F};
    }

    Position across;
    Position down;
};

/// The pixel of b's pyramid under cell (i, j) of the window at x and y, or zero outside the level.
Expr pixel_under(const Formula& formula, const Operands& operands, const Expr& cell_x, const Expr& cell_y,
                 const Expr& channel) {
    const Tensor& b = operands.tensor("b");
    const Level level(formula, b, l);
    const int largest = 1 << (formula.levels - 1);
    RDom r(0, largest, 0, formula.axes == 2 ? largest : 1, "block");
    r.where(r.x < level.block.width && r.y < level.block.height);
    Func pyramid("pyramid");
    const Expr pixel = b(clamp(x * level.block.width + r.x, 0, b.extents[0] - 1),
                         clamp(y * level.block.height + r.y, 0, b.extents[1] - 1), c, n);
    pyramid(x, y, c, l, n) += level.share_of(pixel, x, y);
    const Corner corner(formula, operands, x, y);
    return sampling::pixel_or_zero({"pyramid", pyramid, b.extents}, corner.across.whole + cell_x,
                                   corner.down.whole + cell_y, {channel, l, n});
}

}  // namespace

Definition forward_definition(const Formula& formula, const Operands& operands) {
    const Tensor& a = operands.tensor("a");
    const RDom r(0, a.extents[2], "channels");
    Func cells("cells"), output("output");
    cells(x, y, j, i, l, n) += a(x, y, r, n) * pixel_under(formula, operands, i, j, r);

    const Corner corner(formula, operands, x, y);
    output(x, y, v, u, l, n) =
        operands.real("gain") * bilinear(corner.across, corner.down, [&](int right, int below) {
            return cells(x, y, formula.axes == 2 ? v + below : v, u + right, l, n);
        });
    return {output};
}

Definition backward_definition(const Formula& formula, const Operands& operands) {
    const Tensor &a = operands.tensor("a"), &b = operands.tensor("b");
    const Size<Expr> window = {constant(formula.window().height), constant(formula.window().width)};
    const Expr levels = constant(formula.levels);

    const Corner corner(formula, operands, x, y);
    const Func grad = zero_padded(operands.tensor("grad"), {x, y, v, u, l, n}, {v, u});
    Func grad_cells("grad_cells");
    grad_cells(x, y, j, i, l, n) =
        operands.real("gain") * bilinear(corner.across, corner.down, [&](int right, int below) {
            return grad(x, y, j - below, i - right, l, n);
        });

    const RDom cell(0, window.width, 0, window.height, "cell");
    const RDom level(0, levels, "level");
    Func blended("blended"), sums_a("sums_a"), grad_a("grad_a");
    blended(x, y, c, l, n) +=
        grad_cells(x, y, cell.y, cell.x, l, n) * pixel_under(formula, operands, cell.x, cell.y, c);
    sums_a(x, y, c, n) += blended(x, y, c, level, n);
    grad_a(x, y, c, n) = sums_a(x, y, c, n);

    // Each cell adds to its pixel. Those outside the level land where nothing reads them.
    const RDom r(0, window.width, 0, window.height, 0, a.extents[0], 0, a.extents[1], "cells");
    const Corner its_corner(formula, operands, r.z, r.w);
    Func spread("spread"), sums_b("sums_b"), grad_b("grad_b");
    spread(x, y, c, l, n) = 0.0F;
    spread(clamp(its_corner.across.whole + r.x, -1, b.extents[0]),
           clamp(its_corner.down.whole + r.y, -1, b.extents[1]), c, l, n) +=
        grad_cells(r.z, r.w, r.y, r.x, l, n) * a(r.z, r.w, c, n);

    const Level pooled(formula, b, level);
    const Expr column = clamp(x / pooled.block.width, 0, b.extents[0]),
               row = clamp(y / pooled.block.height, 0, b.extents[1]);
    sums_b(x, y, c, n) += pooled.share_of(spread(column, row, c, level, n), column, row);
    grad_b(x, y, c, n) = sums_b(x, y, c, n);
    return {grad_a, grad_b};
}

}  // namespace saltern::lookup
