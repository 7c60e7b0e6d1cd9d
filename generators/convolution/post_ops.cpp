#include "generators/convolution/post_ops.h"

#include "generators/lowering/expressions.h"

namespace saltern::convolution {

using namespace Halide;
using namespace generators;

void apply_post_ops(Func& result, const PostOpArguments<InGenerator>& post_ops, const Expr& channel,
                    const Expr& addend, const std::optional<Storage>& storage) {
    const auto& [has_bias, scale, addend_scale, activation, late_addend_scale, bias, slopes] = post_ops;
    const auto of_channel = [&](const ImageParam& vector) {
        // leaky_relu's step loads prelu's slope too, from a stand-in of one element.
        return storage ? storage->widen(read(vector, min(channel, vector.dim(0).extent() - 1)))
                       : read(vector, channel);
    };
    const Expr value = result(result.args());
    update_if(result, has_bias, value + of_channel(bias), "add_bias");
    update_if(result, scale != 1, value * scale, "rescale");
    update_if(result, addend_scale != 0, value + addend_scale * addend, "add_early");
    epilogue_of(activation).apply(result, of_channel(slopes));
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
