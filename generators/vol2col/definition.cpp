// Along each axis, tap k of output o is the volume's position  o * stride + k * dilation - pad.
//
//     vol2col:  col[c, k, o] = vol[c, position(o, k)], or zero outside the volume
//     col2vol:  vol[c, p]    = sum of col[c, k, o] over all k and o with position(o, k) = p

#include "generators/vol2col/definition.h"

namespace saltern::vol2col {
namespace {

using namespace Halide;
using namespace generators;
using Window = Formula::Window;

const Var x("x"), y("y"), z("z"), i("i"), j("j"), k("k"), c("c"), n("n");

Expr position(const Window& window, const Expr& output, const Expr& tap) {
    return (constant(window.first) + output) * constant(window.stride) + tap * constant(window.dilation) -
           constant(window.pad);
}

/// The output in col whose tap is at that position, if `meets` says that one is.
Expr output_at(const Window& window, const Expr& at, const Expr& tap) {
    return (at - position(window, 0, tap)) / constant(window.stride);
}

Expr meets(const Window& window, const Expr& at, const Expr& tap) {
    return (at - position(window, 0, tap)) % constant(window.stride) == 0;
}

/// How many of the whole problem's patches cover each position of an axis.
Func patches_over(const Window& window, const std::string& axis) {
    const RDom tap(0, constant(window.kernel), "tap_" + axis);
    const Expr output = constant(window.first) + output_at(window, x, tap);
    Func patches("patches_" + axis);
    patches(x) += select(meets(window, x, tap) && output >= 0 && output < constant(window.all_outputs), 1, 0);
    return patches;
}

}  // namespace

Definition vol2col_definition(const Formula& formula, const Operands& operands) {
    const auto& [along_x, along_y, along_z] = formula.windows;
    const Func vol = zero_padded(operands.tensor("vol"), {x, y, z, c, n}, {x, y, z});
    Func output("output");
    output(x, y, z, i, j, k, c, n) =
        vol(position(along_x, x, i), position(along_y, y, j), position(along_z, z, k), c, n);
    return {output};
}

Definition col2vol_definition(const Formula& formula, const Operands& operands) {
    const auto& [along_x, along_y, along_z] = formula.windows;
    const Func col = zero_padded(operands.tensor("col"), {x, y, z, i, j, k, c, n}, {x, y, z});
    RDom r(0, constant(along_x.kernel), 0, constant(along_y.kernel), 0, constant(along_z.kernel), "taps");
    r.where(meets(along_x, x, r.x) && meets(along_y, y, r.y) && meets(along_z, z, r.z));
    Func sums("sums"), output("output");
    sums(x, y, z, c, n) += col(output_at(along_x, x, r.x), output_at(along_y, y, r.y),
                               output_at(along_z, z, r.z), r.x, r.y, r.z, c, n);

    Expr total = sums(x, y, z, c, n);
    if (formula.average) {
        total /= max(
            patches_over(along_x, "x")(x) * patches_over(along_y, "y")(y) * patches_over(along_z, "z")(z), 1);
    }
    output(x, y, z, c, n) = formula.accumulate ? operands.tensor("start")(x, y, z, c, n) + total : total;
    return {output};
}

}  // namespace saltern::vol2col
