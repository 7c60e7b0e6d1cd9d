// The typed interface becomes a problem, so that one reader validates both ways of calling.

#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "runtime/winograd/spec.h"
#include "saltern/winograd.h"

namespace saltern {

Problem to_problem(const Operator& op, const WinogradParams& params, const TensorDesc& x) {
    using namespace detail;
    Problem whole = problem_for("winograd_convolution", x);
    const bool needless = op.name == "winograd_input" && params.out_channels == 0;
    whole.set("out_channels", concat(needless ? 1 : params.out_channels)).set("bias", concat(params.bias));
    if (params.tile != 0) {
        whole.set("tile", concat(params.tile));
    }
    set_lists(whole, {{"padding", params.padding}, {"padding_total", params.padding_total}});
    write_activation(whole, params.activation);
    return winograd::stage_problem(op.name, winograd::read_spec(whole));
}

}  // namespace saltern
