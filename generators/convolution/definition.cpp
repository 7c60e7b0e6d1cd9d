// Weights join a small image to a large one. Along each axis, tap k joins the small one's position i to the
// large one's  p = i * stride + k * dilation - pad.  Within each group:
//
//     gather:   small[s, i]     = sum of large[l, p] * weights[s, l, k] over l and k
//     scatter:  large[l, p]     = sum of small[s, i] * weights[s, l, k] over s, and the i and k that give p
//     weights:  grad_w[s, l, k] = sum of small[s, i] * large[l, p] over i and the batch
//
// A convolution gathers and a deconvolution scatters. Each one's data gradient is the other.

#include "generators/convolution/definition.h"

#include "generators/common/epilogue.h"

namespace saltern::convolution {
namespace {

using namespace Halide;
using namespace generators;

const Var c("c"), g("g"), x("x"), y("y"), z("z"), n("n");

Expr position(const Axis& axis, const Expr& small, const Expr& tap) {
    return small * constant(axis.stride) + tap * constant(axis.dilation) - constant(axis.pad);
}

Func padded_image(const Tensor& image) {
    return zero_padded(image, {c, g, x, y, z, n}, {x, y, z});
}

RDom channels_and_taps(const Formula& formula, const Tensor& source) {
    const auto& [ax, ay, az] = formula.axes;
    return {0, source.extents[0],   0,      constant(ax.kernel), 0, constant(ay.kernel),
            0, constant(az.kernel), "terms"};
}

Func gather(const Formula& formula, const Tensor& large, const Tensor& weights) {
    const auto& [ax, ay, az] = formula.axes;
    const RDom r = channels_and_taps(formula, large);
    Func sums("sums");
    sums(c, g, x, y, z, n) +=
        padded_image(large)(r.x, g, position(ax, x, r.y), position(ay, y, r.z), position(az, z, r.w), n) *
        weights(c, g, r.x, r.y, r.z, r.w);
    return sums;
}

Func scatter(const Formula& formula, const Tensor& small, const Tensor& weights) {
    const auto& [ax, ay, az] = formula.axes;
    RDom r = channels_and_taps(formula, small);
    const Expr ix = x - position(ax, 0, r.y), iy = y - position(ay, 0, r.z), iz = z - position(az, 0, r.w);
    const Expr sx = constant(ax.stride), sy = constant(ay.stride), sz = constant(az.stride);
    r.where(ix % sx == 0 && iy % sy == 0 && iz % sz == 0);
    Func sums("sums");
    sums(c, g, x, y, z, n) +=
        padded_image(small)(r.x, g, ix / sx, iy / sy, iz / sz, n) * weights(c, g, r.x, r.y, r.z, r.w);
    return sums;
}

Tensor activated_source(const Formula& formula, const Operands& operands) {
    Tensor source = operands.tensor(operands.has("grad") ? "grad" : "x");
    if (formula.input_activation != Activation::Kind::none) {
        const Epilogue activation = {static_cast<int>(formula.input_activation), operands.real("input_slope"),
                                     operands.real("input_limit")};
        Func activated("activated_x");
        activated(c, g, x, y, z, n) = activation.of(source(c, g, x, y, z, n), 0.0F);
        source.elements = std::move(activated);
    }
    return source;
}

RDom pixels_of(const Tensor& image, const std::string& name) {
    return {0, image.extents[2], 0, image.extents[3], 0, image.extents[4], 0, image.extents[5], name};
}

}  // namespace

/// output = activation(scale * (sums + bias) + sum * addend), unless the addend is asked to come last.
Definition image_definition(const Formula& formula, const Operands& operands, Role role) {
    const Tensor source = activated_source(formula, operands);
    const Func sums = (role == Role::gather ? gather : scatter)(formula, source, operands.tensor("weights"));
    Expr total = sums(c, g, x, y, z, n);
    if (formula.bias) {
        total += operands.tensor("bias")(c, g);
    }
    total *= operands.real("scale");
    const auto plus_addend = [&](const Expr& value) {
        return formula.addend ? value + operands.real("sum") * operands.tensor("addend")(c, g, x, y, z, n)
                              : value;
    };
    const auto activated = [&](const Expr& value) {
        return operands.activated(formula.activation, value, {c, g});
    };
    Func output("output");
    output(c, g, x, y, z, n) =
        formula.sum_after_activation ? plus_addend(activated(total)) : activated(plus_addend(total));
    return {output};
}

/// The bias's gradient is the sum of grad over its pixels.
Definition weights_definition(const Formula& formula, const Operands& operands, bool transposed) {
    const Var l("l"), i("i"), j("j"), k("k");
    const auto& [ax, ay, az] = formula.axes;
    const Tensor& small = operands.tensor(transposed ? "x" : "grad");
    const Func large = padded_image(operands.tensor(transposed ? "grad" : "x"));
    const RDom r = pixels_of(small, "terms");
    Func sums("sums"), output("output");
    sums(c, g, l, i, j, k) +=
        small(c, g, r.x, r.y, r.z, r.w) *
        large(l, g, position(ax, r.x, i), position(ay, r.y, j), position(az, r.z, k), r.w);
    output(c, g, l, i, j, k) = operands.real("scale") * sums(c, g, l, i, j, k);

    const Tensor& grad = operands.tensor("grad");
    const RDom p = pixels_of(grad, "pixels");
    Func channel_sums("channel_sums"), grad_bias("grad_bias");
    channel_sums(c, g) += grad(c, g, p.x, p.y, p.z, p.w);
    grad_bias(c, g) = operands.real("scale") * channel_sums(c, g);
    return formula.bias ? Definition{output, grad_bias} : Definition{output};
}

}  // namespace saltern::convolution
