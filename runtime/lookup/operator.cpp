// The look-up and its gradients as plans and the command line see them.

#include "runtime/lookup/launcher.h"
#include "runtime/problem/common_keys.h"

namespace saltern {
namespace lookup {
namespace {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    const size_t first = by_operator(operator_names, problem.name()) == Direction::backward ? 1 : 0;
    if (inputs.size() != first + 3) {
        refuse(problem.name(), ": the inputs are ", first > 0 ? "grad, " : "", "a, b and coords, but ",
               inputs.size(), " were given");
    }
    const Layout layout = KeyReader(problem).choice("layout", layout_names, Layout::nchw);
    const auto shape_of = [&](size_t index, std::string_view name) {
        const Dims& shape = inputs[first + index];
        if (shape.rank() != 4) {
            refuse(problem.name(), ": ", name, " has shape ", shape,
                   ", and must have a batch, channels and two spatial axes");
        }
        return logical_shape(shape, layout);
    };
    set_if_absent(problem, "shape", shape_of(0, "a"));
    const Dims b = shape_of(1, "b");
    set_if_absent(problem, "b_size", Dims{b[2], b[3]});
    set_if_absent(problem, "axes", shape_of(2, "coords")[1] == 1 ? 1 : 2);
}

std::unique_ptr<const Launcher> launcher_for(const Setup<Variant>& setup) {
    return setup.spec.backward ? backward_launcher(setup) : forward_launcher(setup);
}

constexpr OperatorFamily<Variant, launcher_for> family = {"lookup", complete};

}  // namespace
}  // namespace lookup

constinit const Operator correlation_lookup_operator = lookup::family.member(
    "correlation_lookup", "lookup", "a, b, coords -> out: RAFT's look-up, with no stored volume");
constinit const Operator correlation_lookup_backward_operator = lookup::family.member(
    "correlation_lookup_backward", "lookup", "grad, a, b, coords -> the gradients of a and b");

Problem to_problem(const Operator& op, const LookupParams& params, const TensorDesc& a) {
    using namespace detail;
    Problem problem = problem_for(op.name, a);
    set_lists(problem, {{"b_size", params.b_size}});
    return problem.set("radius", concat(params.radius))
        .set("levels", concat(params.levels))
        .set("axes", concat(params.axes));
}

}  // namespace saltern
