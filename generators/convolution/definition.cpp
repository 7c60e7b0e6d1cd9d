// Weights join a small image to a large one. Along each axis, tap k joins the small one's position i to the
// large one's  p = i * stride + k * dilation - pad.  Within each group:
//
//     gather:   small[s, i]     = sum of large[l, p] * weights[s, l, k] over l and k
//     scatter:  large[l, p]     = sum of small[s, i] * weights[s, l, k] over s, and the i and k that give p
//     weights:  grad_w[s, l, k] = sum of small[s, i] * large[l, p] over i and the batch
//
// A convolution gathers and a deconvolution scatters. Each one's data gradient is the other.

#include "generators/convolution/definition.h"

namespace saltern::convolution {
namespace {

using namespace Halide;
using namespace generators;

Expr position(const Axis& axis, const Expr& small, const Expr& tap) {
    return small * constant(axis.stride) + tap * constant(axis.dilation) - constant(axis.pad);
}

RDom taps_and_channels(const Formula& formula, const Expr& channels) {
    const auto& [ax, ay, az] = formula.axes;
    return {0, constant(ax.kernel), 0, constant(ay.kernel), 0, constant(az.kernel), 0, channels, "terms"};
}

Func gather(const Formula& formula, const Tensor& large, const Tensor& weights) {
    const Var x("x"), y("y"), z("z"), c("c"), g("g"), n("n");
    const auto& [ax, ay, az] = formula.axes;
    const RDom r = taps_and_channels(formula, large.extents[3]);
    Func sums("sums");
    sums(x, y, z, c, g, n) +=
        zero_padded(large, 3)(position(ax, x, r.x), position(ay, y, r.y), position(az, z, r.z), r.w, g, n) *
        weights(r.x, r.y, r.z, r.w, c, g);
    return sums;
}

Func scatter(const Formula& formula, const Tensor& small, const Tensor& weights) {
    const Var x("x"), y("y"), z("z"), c("c"), g("g"), n("n");
    const auto& [ax, ay, az] = formula.axes;
    RDom r = taps_and_channels(formula, small.extents[3]);
    const Expr ix = x - position(ax, 0, r.x), iy = y - position(ay, 0, r.y), iz = z - position(az, 0, r.z);
    const Expr sx = constant(ax.stride), sy = constant(ay.stride), sz = constant(az.stride);
    r.where(ix % sx == 0 && iy % sy == 0 && iz % sz == 0);
    Func sums("sums");
    sums(x, y, z, c, g, n) +=
        zero_padded(small, 3)(ix / sx, iy / sy, iz / sz, r.w, g, n) * weights(r.x, r.y, r.z, c, r.w, g);
    return sums;
}

RDom pixels_of(const Tensor& image, const std::string& name) {
    return {0, image.extents[0], 0, image.extents[1], 0, image.extents[2], 0, image.extents[5], name};
}

}  // namespace

/// output = activation(scale * (sums + bias) + sum * addend)
Definition image_definition(const Formula& formula, const Operands& operands, Role role) {
    const Var x("x"), y("y"), z("z"), c("c"), g("g"), n("n");
    const Tensor& source = operands.tensor(operands.has("grad") ? "grad" : "x");
    const Func sums = (role == Role::gather ? gather : scatter)(formula, source, operands.tensor("weights"));
    Expr total = sums(x, y, z, c, g, n);
    if (formula.bias) {
        total += operands.tensor("bias")(c, g);
    }
    total *= operands.real("scale");
    if (formula.addend) {
        total += operands.real("sum") * operands.tensor("addend")(x, y, z, c, g, n);
    }
    Func output("output");
    output(x, y, z, c, g, n) = operands.activated(formula.activation, total, {c, g});
    return {output};
}

/// The bias's gradient is the sum of grad over its pixels.
Definition weights_definition(const Formula& formula, const Operands& operands, bool transposed) {
    const Var i("i"), j("j"), k("k"), l("l"), s("s"), c("c"), g("g");
    const auto& [ax, ay, az] = formula.axes;
    const Tensor& small = operands.tensor(transposed ? "x" : "grad");
    const Func large = zero_padded(operands.tensor(transposed ? "grad" : "x"), 3);
    const RDom r = pixels_of(small, "terms");
    Func sums("sums"), output("output");
    sums(i, j, k, l, s, g) +=
        small(r.x, r.y, r.z, s, g, r.w) *
        large(position(ax, r.x, i), position(ay, r.y, j), position(az, r.z, k), l, g, r.w);
    output(i, j, k, l, s, g) = operands.real("scale") * sums(i, j, k, l, s, g);

    const Tensor& grad = operands.tensor("grad");
    const RDom p = pixels_of(grad, "pixels");
    Func channel_sums("channel_sums"), grad_bias("grad_bias");
    channel_sums(c, g) += grad(p.x, p.y, p.z, c, g, p.w);
    grad_bias(c, g) = operands.real("scale") * channel_sums(c, g);
    return formula.bias ? Definition{output, grad_bias} : Definition{output};
}

}  // namespace saltern::convolution
