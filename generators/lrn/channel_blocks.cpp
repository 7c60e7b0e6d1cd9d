// No view can give a blocked layout its logical axes, so these Funcs adapt it for the definition.

#include "generators/lrn/definition.h"

namespace saltern::lrn {

using namespace Halide;
using namespace generators;

Definition definition_for(const Spec& spec, const Operands& operands) {
    const Formula formula = spec.formula();
    const auto define = spec.backward ? backward_definition : forward_definition;
    if (formula.block == 0) {
        return define(formula, operands);
    }

    const Var x("x"), y("y"), z("z"), c("c"), lane("lane"), block("block"), n("n");
    const Expr channels = constant(formula.blocked_channels);
    Operands unblocked = operands;
    for (auto& [name, tensor] : unblocked.tensors) {
        Func elements(name + "_unblocked");
        elements(x, y, z, c, n) = tensor(x, y, z, c % formula.block, c / formula.block, n);
        tensor = {name,
                  elements,
                  {tensor.extents[0], tensor.extents[1], tensor.extents[2], channels, tensor.extents[5]}};
    }
    Definition outputs = define(formula, unblocked);
    for (Func& output : outputs) {
        const Expr channel = block * formula.block + lane;
        Func blocked(output.name() + "_blocked");
        blocked(x, y, z, lane, block, n) =
            select(channel < channels, output(x, y, z, min(channel, channels - 1), n), 0.0F);
        output = blocked;
    }
    return outputs;
}

}  // namespace saltern::lrn
