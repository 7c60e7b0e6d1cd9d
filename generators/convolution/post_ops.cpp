#include "generators/convolution/post_ops.h"

#include "generators/lowering/expressions.h"

namespace saltern::convolution {

using namespace Halide;
using namespace generators;

Expr read(const ImageParam& flat, const Expr& place) {
    return flat(promised_within(place, 0, flat.dim(0).extent() - 1));
}

void apply_post_ops(Func& result, const PostOpArguments<InGenerator>& post_ops, const Expr& channel,
                    const Expr& addend) {
    const auto& [has_bias, scale, addend_scale, activation, late_addend_scale, bias, slopes] = post_ops;
    const Expr value = result(result.args());
    update_if(result, has_bias, value + read(bias, channel), "add_bias");
    update_if(result, scale != 1, value * scale, "rescale");
    update_if(result, addend_scale != 0, value + addend_scale * addend, "add_early");
    epilogue_of(activation).apply(result, read(slopes, channel));
    update_if(result, late_addend_scale != 0, value + late_addend_scale * addend, "add_late");
}

void settle_activation(ActivationArguments<InGenerator>& arguments, const Activation& activation) {
    arguments.kind = select(arguments.kind != 0, static_cast<int>(activation.kind), 0);
}

ActivateStages activate(const ActivateArguments<InGenerator>& arguments) {
    ActivateStages stages;
    auto& [vars, result, output] = stages;
    result(vars) = arguments.source(vars);
    epilogue_of(arguments.activation).apply(result, 0.0F);
    output(vars) = result(vars);
    return stages;
}

}  // namespace saltern::convolution
