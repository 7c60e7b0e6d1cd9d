// The direct method sums straight from the tensors, with nothing packed. It takes every problem.

#include "generators/correlation/common_steps.h"
#include "generators/lowering/expressions.h"

namespace saltern::correlation {

using namespace generators;

ForwardStages direct_forward(const Shape& shape, const ForwardInputs& inputs) {
    ForwardStages stages;
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    const Func a = padded_rows(inputs.a, shape.x.input, shape.y.input);
    const Func b = padded_rows(inputs.b, shape.x.input, shape.y.input);
    const RDom& r = stages.terms =
        RDom({{0, shape.x.window}, {0, shape.y.window}, {0, shape.channels}}, "terms");
    const Expr column = shape.x.origin + x * shape.x.stride + r.x * shape.x.dilation;
    const Expr row = shape.y.origin + y * shape.y.stride + r.y * shape.y.dilation;
    stages.costs = Func("costs");
    stages.costs(stages.cost_vars()) += pair_cost(
        shape, a(column, row, r.z, g, n),
        b(column + shape.x.first + v * shape.x.step, row + shape.y.first + u * shape.y.step, r.z, g, n));
    scale_and_store(stages, shape, inputs, stages.costs, constant_condition(true));
    return stages;
}

BackwardStages direct_backward(const Shape& shape, const BackwardInputs& inputs) {
    BackwardStages stages;
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    const RDom& tap = stages.across = RDom({{0, shape.x.window}, {0, shape.y.window}}, "across");
    stages.covering = Func("covering");
    stages.covering(x, y, v, u, g, n) +=
        grad_of_window_at(stages, shape, inputs, x - tap.x * shape.x.dilation, y - tap.y * shape.y.dilation);
    gather_gradient(stages, shape, inputs, {.from_packed_rows = false});
    return stages;
}

}  // namespace saltern::correlation
