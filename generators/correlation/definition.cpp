// Along each axis, tap i of output o is at the position  p = origin + o * stride + i * dilation,  and
// displacement d is  delta = first + d * step.  Images are zero outside, and f is a * b or |a - b|.
//
//     out[d, o]      = activation(scale * sum of f(a[c, p], b[c, p + delta]) over c and i)
//     covering[d, p] = sum of grad[d, o] over all o and i that are at p
//     grad_a[c, p]   = scale * sum of covering[d, p] * df/da(a[c, p], b[c, p + delta]) over d
//     grad_b[c, p]   = scale * sum of covering[d, p - delta] * df/db(a[c, p - delta], b[c, p]) over d

#include "generators/correlation/definition.h"

#include "generators/common/storage.h"

namespace saltern::correlation {
namespace {

using namespace Halide;
using namespace generators;

const Var x("x"), y("y"), v("v"), u("u"), c("c"), g("g"), n("n");

Expr position(const Axis& axis, const Expr& output, const Expr& tap) {
    return constant(axis.origin) + output * constant(axis.stride) + tap * constant(axis.dilation);
}

Expr delta(const Axis& axis, const Expr& displacement) {
    return constant(axis.first) + displacement * constant(axis.step);
}

Func padded_image(const Tensor& image) {
    return zero_padded(image, {x, y, c, g, n}, {x, y});
}

Func covering_of(const Formula& formula, const Tensor& grad) {
    RDom r(0, constant(formula.x.window), 0, constant(formula.y.window), "taps");
    const Expr right = x - position(formula.x, 0, r.x), stride_x = constant(formula.x.stride);
    const Expr down = y - position(formula.y, 0, r.y), stride_y = constant(formula.y.stride);
    r.where(right % stride_x == 0 && down % stride_y == 0);
    const Func padded = zero_padded(grad, {x, y, v, u, g, n}, {x, y});
    Func covering("covering");
    covering(x, y, v, u, g, n) += padded(right / stride_x, down / stride_y, v, u, g, n);
    return covering;
}

/// At a tie, a difference takes the subgradient (+1, -1).
Expr derivative(Metric metric, const Expr& a, const Expr& b, bool by_b) {
    if (metric == Metric::product) {
        return by_b ? a : b;
    }
    const float where_a_leads = by_b ? -1 : 1;
    return or_nan_of(a, or_nan_of(b, select(a >= b, where_a_leads, -where_a_leads)));
}

}  // namespace

Definition forward_definition(const Formula& formula, const Operands& operands) {
    const Expr channels = operands.tensor("a").extents[2];
    const RDom r(0, constant(formula.x.window), 0, constant(formula.y.window), 0, channels, "terms");
    const Expr px = position(formula.x, x, r.x), py = position(formula.y, y, r.y);
    const Expr a = padded_image(operands.tensor("a"))(px, py, r.z, g, n);
    const Expr b =
        padded_image(operands.tensor("b"))(px + delta(formula.x, v), py + delta(formula.y, u), r.z, g, n);

    Func sums("sums"), output("output");
    sums(x, y, v, u, g, n) += formula.metric == Metric::product ? a * b : abs(a - b);
    output(x, y, v, u, g, n) =
        operands.activated(formula.activation, operands.real("scale") * sums(x, y, v, u, g, n), {v, u, g});
    return {output};
}

Definition backward_definition(const Formula& formula, const Operands& operands, bool of_b) {
    const RDom d(0, constant(formula.x.count), 0, constant(formula.y.count), "displacements");
    const Expr dx = delta(formula.x, d.x), dy = delta(formula.y, d.y);
    const Expr px = of_b ? x - dx : x, py = of_b ? y - dy : y;
    const Expr a = padded_image(operands.tensor("a"))(px, py, c, g, n);
    const Expr b = padded_image(operands.tensor("b"))(px + dx, py + dy, c, g, n);
    const Func covering = covering_of(formula, operands.tensor("grad"));

    Func sums("sums"), output("output");
    sums(x, y, c, g, n) += covering(px, py, d.x, d.y, g, n) * derivative(formula.metric, a, b, of_b);
    output(x, y, c, g, n) = operands.real("scale") * sums(x, y, c, g, n);
    return {output};
}

}  // namespace saltern::correlation
