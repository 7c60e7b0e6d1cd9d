// The windowed method takes each pixel's cost once, however many windows overlap it. A window's sum is then a
// sum down its columns, and one across those.

#include "generators/correlation/common_steps.h"
#include "generators/lowering/expressions.h"

namespace saltern::correlation {

using namespace generators;

ForwardStages windowed_forward(const Shape& shape, const ForwardInputs& inputs) {
    ForwardStages stages;
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    const std::vector<Var> at = stages.cost_vars();
    pack_images(stages, shape, inputs, y, constant_condition(true), constant_condition(true));

    const RDom& channel = stages.terms = RDom(0, shape.channels, "terms");
    const RDom& down = stages.down = RDom(0, shape.y.window, "down");
    const RDom& across = stages.across = RDom(0, shape.x.window, "across");
    Func& costs = stages.costs = Func("costs");
    Func& columns = stages.columns = Func("columns");
    Func& sums = stages.sums = Func("sums");
    costs(at) += pair_cost(shape, stages.a_packed(x, y, channel, phase, g, n),
                           stages.b_packed(x + v * shape.x.step, y + u * shape.y.step, channel, phase, g, n));
    columns(at) += costs(x, y * shape.y.stride + down * shape.y.dilation, phase, v, u, g, n);
    sums(at) += columns(x * shape.x.stride + across * shape.x.dilation, y, phase, v, u, g, n);
    scale_and_store(stages, shape, inputs, sums, constant_condition(true));
    return stages;
}

BackwardStages windowed_backward(const Shape& shape, const BackwardInputs& inputs) {
    BackwardStages stages;
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    const RDom& down = stages.down = RDom(0, shape.y.window, "down");
    const RDom& across = stages.across = RDom(0, shape.x.window, "across");
    Func& columns = stages.columns = Func("columns");
    Func& covering = stages.covering = Func("covering");
    columns(x, y, v, u, g, n) += grad_of_window_at(stages, shape, inputs, x, y - down * shape.y.dilation);
    covering(x, y, v, u, g, n) += columns(x - across * shape.x.dilation, y, v, u, g, n);
    gather_gradient(stages, shape, inputs, {.from_packed_rows = true});
    return stages;
}

}  // namespace saltern::correlation
