// Local response normalisation, where W(i) is the window around element i, clipped to the tensor:
//
//     omega[i]  = k + scale * sum of x[j]^2 over j in W(i)
//     y[i]      = x[i] * omega[i]^-beta
//     share[j]  = grad[j] * x[j] * omega[j]^(-beta - 1)
//     grad_x[i] = grad[i] * omega[i]^-beta - 2 * scale * beta * x[i] * sum of share[j] over j with i in W(j)

#include "generators/lrn/definition.h"

#include "generators/lrn/power.h"

namespace saltern::lrn {
namespace {

using namespace Halide;
using namespace generators;

const Var x("x"), y("y"), z("z"), c("c"), n("n");

/// The offsets along x, y, z and c.
RDom offsets_of(const Formula& formula) {
    Region offsets;
    for (const Reach& reach : formula.window) {
        offsets.emplace_back(constant(-reach.before), constant(reach.halo() + 1));
    }
    return {offsets, "window"};
}

Func omega_of(const Formula& formula, const Operands& operands) {
    const Func padded = zero_padded(operands.tensor("x"), {x, y, z, c, n}, {x, y, z, c});
    const RDom r = offsets_of(formula);
    const Expr neighbour = padded(x + r.x, y + r.y, z + r.z, c + r.w, n);
    Func squares("squares"), omega("omega");
    squares(x, y, z, c, n) += neighbour * neighbour;
    omega(x, y, z, c, n) = operands.real("k") + operands.real("scale") * squares(x, y, z, c, n);
    return omega;
}

}  // namespace

Definition forward_definition(const Formula& formula, const Operands& operands) {
    const Tensor& input = operands.tensor("x");
    const Func omega = omega_of(formula, operands);
    Func output("output"), workspace("workspace");
    output(x, y, z, c, n) = input(x, y, z, c, n) * inverse_power(omega(x, y, z, c, n), formula.beta);
    workspace(x, y, z, c, n) = omega(x, y, z, c, n);
    return formula.workspace ? Definition{output, workspace} : Definition{output};
}

Definition backward_definition(const Formula& formula, const Operands& operands) {
    const Tensor& input = operands.tensor("x");
    const Tensor& grad = operands.tensor("grad");
    const Func omega = omega_of(formula, operands);
    Func own("own"), share("share"), shares("shares"), output("output");
    own(x, y, z, c, n) = grad(x, y, z, c, n) * inverse_power(omega(x, y, z, c, n), formula.beta);
    share(x, y, z, c, n) = own(x, y, z, c, n) * input(x, y, z, c, n) / omega(x, y, z, c, n);

    const Func padded = zero_padded({"share", share, input.extents}, {x, y, z, c, n}, {x, y, z, c});
    const RDom r = offsets_of(formula);
    shares(x, y, z, c, n) += padded(x - r.x, y - r.y, z - r.z, c - r.w, n);
    output(x, y, z, c, n) = own(x, y, z, c, n) - 2 * operands.real("scale") * formula.beta *
                                                     input(x, y, z, c, n) * shares(x, y, z, c, n);
    return {output};
}

}  // namespace saltern::lrn
