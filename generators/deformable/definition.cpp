// Deformable convolution, where tap t of channel c is moved and scaled by the values of c's offset group:
//
//     Y = y * stride + j * dilation - pad + offset_y[t, y, x], and X likewise
//     columns[c, t, y, x] = mask[t, y, x] * bilinear(x[c], Y, X)
//     output[o, y, x]     = bias[o] + sum of weights[o, c, t] * columns[c, t, y, x] over t and o's group of c

#include "generators/deformable/definition.h"

#include "generators/sampling/position.h"

namespace saltern::deformable {
namespace {

using namespace Halide;
using namespace generators;
using sampling::Position;

const Var x("x"), y("y"), t("t"), c("c"), o("o"), g("g"), n("n");

/// One tap of one output pixel, in one offset group.
class Sample {
public:
    Sample(const Formula& formula, const Operands& operands, const Expr& column, const Expr& row,
           const Expr& tap, const Expr& group)
        : image_(operands.tensor("x")) {
        const auto along = [&](const Taps& taps, const Expr& output, const Expr& index, int part) {
            return sampling::position_of(operands.tensor("offset")(column, row, part, tap, group, n))
                .moved(output * constant(taps.stride) + index * constant(taps.dilation) - constant(taps.pad));
        };
        down = along(formula.down, row, tap / constant(formula.across.count), 0);
        across = along(formula.across, column, tap % constant(formula.across.count), 1);
        mask = formula.mask ? operands.tensor("mask")(column, row, 0, tap, group, n) : 1.0F;
    }

    /// The pixel at one of the sample's corners, or zero outside the image.
    [[nodiscard]] Expr corner(const Expr& i, const Expr& j, const Expr& channel) const {
        return sampling::pixel_or_zero(image_, across.whole + i, down.whole + j, {channel, n});
    }

    [[nodiscard]] Expr bilinear(const Expr& channel) const {
        return sampling::bilinear(across, down, [&](int i, int j) { return corner(i, j, channel); });
    }

    Position down;
    Position across;
    Expr mask;

private:
    const Tensor& image_;
};

/// A layer's sizes, and how its channels fall into groups.
struct Layer {
    Layer(const Formula& its_formula, const Operands& its_operands)
        : formula(its_formula), operands(its_operands) {}

    const Formula& formula;
    const Operands& operands;
    const Tensor& weights = operands.tensor("weights");
    Expr taps = constant(formula.down.count * formula.across.count);
    Expr in_group = weights.extents[2];
    Expr in_offset_group = max(operands.tensor("x").extents[2] / constant(formula.offset_groups), 1);

    [[nodiscard]] Expr offset_group_of(const Expr& channel) const {
        return clamp(channel / in_offset_group, 0, constant(formula.offset_groups - 1));
    }

    [[nodiscard]] Expr weight(const Expr& tap, const Expr& channel, const Expr& output,
                              const Expr& group) const {
        return weights(tap % constant(formula.across.count), tap / constant(formula.across.count), channel,
                       output, group);
    }

    [[nodiscard]] Func columns() const {
        const Sample sample(formula, operands, x, y, t, offset_group_of(c));
        Func columns("columns");
        columns(x, y, t, c, n) = sample.mask * sample.bilinear(c);
        return columns;
    }
};

Func gradient_of_columns(const Layer& layer) {
    const RDom r(0, layer.weights.extents[3], "outputs");
    const Expr group = clamp(c / max(layer.in_group, 1), 0, constant(layer.formula.groups - 1));
    const Expr channel = clamp(c - group * layer.in_group, 0, layer.in_group - 1);
    Func grad_columns("grad_columns");
    grad_columns(x, y, t, c, n) +=
        layer.operands.tensor("grad")(x, y, r, group, n) * layer.weight(t, channel, r, group);
    return grad_columns;
}

/// Each sample adds to its four corners. Those outside the image land on a border of one pixel.
Func gradient_of_x(const Layer& layer, const Func& grad_columns) {
    const Tensor& image = layer.operands.tensor("x");
    const Tensor& grad = layer.operands.tensor("grad");
    const RDom r({{0, 2}, {0, 2}, {0, grad.extents[0]}, {0, grad.extents[1]}, {0, layer.taps}}, "samples");
    const Sample sample(layer.formula, layer.operands, r[2], r[3], r[4], layer.offset_group_of(c));
    Func spread("spread"), grad_x("grad_x");
    spread(x, y, c, n) = 0.0F;
    spread(clamp(sample.across.whole + r[0], -1, image.extents[0]),
           clamp(sample.down.whole + r[1], -1, image.extents[1]), c, n) +=
        sample.mask * sample.across.weight(r[0]) * sample.down.weight(r[1]) *
        grad_columns(r[2], r[3], r[4], c, n);
    grad_x(x, y, c, n) = spread(x, y, c, n);
    return grad_x;
}

/// The gradients of the offset and the mask.
std::pair<Func, Func> gradients_of_deformation(const Layer& layer, const Func& grad_columns) {
    const Var i("i"), j("j"), f("f"), part("part");
    const Sample sample(layer.formula, layer.operands, x, y, t, f);
    const RDom r(0, layer.in_offset_group, "channels");
    const Expr channel = clamp(f * layer.in_offset_group + r, 0, layer.operands.tensor("x").extents[2] - 1);
    Func grad_cells("grad_cells"), grad_offset("grad_offset"), grad_mask("grad_mask");
    grad_cells(x, y, i, j, t, f, n) += grad_columns(x, y, t, channel, n) * sample.corner(i, j, channel);
    const auto cell = [&](int column, int row) { return grad_cells(x, y, column, row, t, f, n); };
    const sampling::Slopes slopes = bilinear_slopes(sample.across, sample.down, cell);
    grad_offset(x, y, part, t, f, n) = sample.mask * select(part == 0, slopes.down, slopes.across);
    grad_mask(x, y, part, t, f, n) = bilinear(sample.across, sample.down, cell);
    return {grad_offset, grad_mask};
}

/// The gradients of the weights and the bias.
std::pair<Func, Func> gradients_of_parameters(const Layer& layer) {
    const Var i("i"), j("j");
    const Tensor& grad = layer.operands.tensor("grad");
    const RDom r(0, grad.extents[0], 0, grad.extents[1], 0, grad.extents[4], "pixels");
    Func sums("sums"), grad_weights("grad_weights"), channel_sums("channel_sums"), grad_bias("grad_bias");
    sums(t, c, o, g) += grad(r.x, r.y, o, g, r.z) * layer.columns()(r.x, r.y, t, g * layer.in_group + c, r.z);
    grad_weights(i, j, c, o, g) = sums(j * constant(layer.formula.across.count) + i, c, o, g);
    channel_sums(o, g) += grad(r.x, r.y, o, g, r.z);
    grad_bias(o, g) = channel_sums(o, g);
    return {grad_weights, grad_bias};
}

}  // namespace

Definition forward_definition(const Formula& formula, const Operands& operands) {
    const Layer layer(formula, operands);
    const RDom r(0, layer.taps, 0, layer.in_group, "terms");
    Func sums("sums"), output("output");
    sums(x, y, o, g, n) +=
        layer.columns()(x, y, r.x, g * layer.in_group + r.y, n) * layer.weight(r.x, r.y, o, g);
    output(x, y, o, g, n) = sums(x, y, o, g, n) + (formula.bias ? operands.tensor("bias")(o, g) : 0.0F);
    return {output};
}

Definition backward_definition(const Formula& formula, const Operands& operands) {
    const Layer layer(formula, operands);
    const Func grad_columns = gradient_of_columns(layer);
    const auto [grad_offset, grad_mask] = gradients_of_deformation(layer, grad_columns);
    const auto [grad_weights, grad_bias] = gradients_of_parameters(layer);
    Definition gradients = {gradient_of_x(layer, grad_columns), grad_offset, grad_weights};
    if (formula.bias) {
        gradients.push_back(grad_bias);
    }
    if (formula.mask) {
        gradients.push_back(grad_mask);
    }
    return gradients;
}

}  // namespace saltern::deformable
