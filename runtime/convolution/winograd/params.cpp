// The typed interface becomes a problem, so that one reader validates both ways of calling.

#include "runtime/convolution/winograd/front.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "saltern/winograd.h"

namespace saltern {

Problem to_problem(const Operator& op, const WinogradParams& params, const TensorDesc& x) {
    using namespace detail;
    using namespace convolution;
    using namespace convolution::winograd;
    Problem whole = problem_for("winograd_convolution", x);
    const bool needless =
        by_operator(stage_names, op.name) == WinogradStage::input && params.out_channels == 0;
    whole.set("out_channels", concat(needless ? 1 : params.out_channels)).set("bias", concat(params.bias));
    if (params.tile != 0) {
        whole.set("tile", concat(params.tile));
    }
    set_lists(whole, {{"padding", params.padding}, {"padding_total", params.padding_total}});
    write_activation(whole, params.activation);
    return stage_problem(op.name, read_front(whole));
}

}  // namespace saltern
