// LRN and its gradient as plans and the command line see them.

#include "runtime/lrn/launcher.h"
#include "runtime/problem/common_keys.h"

namespace saltern {
namespace lrn {
namespace {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs) {
    if (!inputs.empty()) {
        set_if_absent(
            problem, "shape",
            logical_shape(inputs[0], KeyReader(problem).choice("layout", any_layout_names, Layout::nchw)));
    }
    const bool forward = by_operator(operator_names, problem.name()) == Direction::forward;
    set_if_absent(problem, "workspace", forward ? outputs > 1 : inputs.size() > 2);
}

constexpr OperatorFamily<Variant, launcher_of_class<Launcher, Variant>> family = {"lrn", complete};

}  // namespace
}  // namespace lrn

constinit const Operator lrn_operator =
    lrn::family.member("lrn", "lrn", "x -> y, [workspace]: local response normalisation");
constinit const Operator lrn_backward_operator =
    lrn::family.member("lrn_backward", "lrn_backward", "grad, x, [workspace] -> the gradient of x");

Problem to_problem(const Operator& op, const LrnParams& params, const TensorDesc& x) {
    using namespace detail;
    Problem problem = problem_for(op.name, x);
    problem.set("size", concat(params.size))
        .set("alpha", exact_text(params.alpha))
        .set("beta", exact_text(params.beta));
    problem.set("k", exact_text(params.k)).set("region", name_in(lrn::region_names, params.region));
    return problem.set("even_window", name_in(lrn::even_window_names, params.even_window))
        .set("workspace", concat(params.workspace));
}

}  // namespace saltern
