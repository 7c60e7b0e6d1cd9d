#include "runtime/correlation/quads_launcher.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/staging.h"
#include "runtime/correlation/logical_axes.h"

namespace saltern::correlation::quads {

using namespace detail;

void Launcher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    Staging staging(run, row_, {.type = spec_.type, .any_strides = true});
    const auto image = [&](size_t input) {
        return strided<5>(as_images(spec_, staging.read(inputs[input])));
    };
    const View result = staging.write(outputs[0]);
    const Settings<OnHost> settings = {.grid = grid_,
                                       .scale = spec_.geometry.scale,
                                       .is_bf16 = spec_.type == DataType::bf16,
                                       .channels_last = spec_.layout == Layout::nhwc};
    const bool for_one_problem = !row_.problem.empty();
    if (spec_.pass == Pass::forward) {
        const ConstView slopes = spec_.activation.kind == Activation::Kind::prelu
                                     ? as_slopes(spec_, staging.read(inputs[2]))
                                     : broadcast(inputs[0], {1, 1, 1});
        call_kernel(run, row_, forward_kernel.slot(spec_.type, for_one_problem),
                    {.settings = settings,
                     .activation = arguments_of(spec_.activation),
                     .slopes = strided<3>(slopes),
                     .a = image(0),
                     .b = image(1),
                     .costs = strided<6>(as_costs(spec_, result))});
    } else {
        const bool of_b = spec_.pass == Pass::data2;
        const ConstView grad = as_costs(spec_, staging.read(inputs[0]));
        call_kernel(run, row_, backward_kernel.slot(spec_.type, for_one_problem),
                    {.settings = settings,
                     .grad = strided<6>(of_b ? reverse_axis(reverse_axis(grad, 2), 3) : grad),
                     .other = image(of_b ? 1 : 2),
                     .gradient = strided<5>(as_images(spec_, result))});
    }
    staging.write_back();
}

}  // namespace saltern::correlation::quads
