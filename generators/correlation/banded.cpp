// The banded method is for a window of one pixel. A register tile spans the rows of a that pair with one row
// of b, so each shifted, unaligned load of b feeds several multiply-adds.

#include "generators/correlation/common_steps.h"
#include "generators/lowering/expressions.h"

namespace saltern::correlation {

using namespace generators;

/// Here y counts b's rows, and the output's row is y - u.
ForwardStages banded_forward(const Shape& shape, const ForwardInputs& inputs, int band) {
    ForwardStages stages;
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    const auto lattice_row = [&](const Expr& index) { return stages.phase + index * shape.y.step; };
    const auto has_output = [&](const Expr& index) {
        return index >= 0 && lattice_row(index) < shape.y.output;
    };

    // Rows that have no output, or that multiply by padding, are not worth packing or summing.
    const Expr b_row = shape.y.origin + shape.y.first + lattice_row(y) * shape.y.pitch;
    const Expr b_matters = !shape.is_product || (b_row >= 0 && b_row < shape.y.input);
    const Expr last_row = y - u / band * band;
    pack_images(stages, shape, inputs, lattice_row(y), has_output(y), b_matters);

    RDom& channel = stages.terms = RDom(0, shape.channels, "terms");
    channel.where(opaque(b_matters && last_row >= 0 && lattice_row(last_row - (band - 1)) < shape.y.output));
    stages.costs = Func("costs");
    stages.costs(stages.cost_vars()) +=
        pair_cost(shape, stages.a_packed(x, y - u, channel, phase, g, n),
                  stages.b_packed(x + v * shape.x.step, y, channel, phase, g, n));
    scale_and_store(stages, shape, inputs, stages.costs, has_output(y - u));
    return stages;
}

BackwardStages banded_backward(const Shape& shape, const BackwardInputs& inputs, int band) {
    BackwardStages stages;
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    stages.covering = Func("covering");
    stages.covering(x, y, v, u, g, n) =
        padded_rows(inputs.grad, shape.x.output, shape.y.output)(x, y, v, u, g, n);
    gather_gradient(stages, shape, inputs, {.from_packed_rows = true, .rows = band});
    return stages;
}

}  // namespace saltern::correlation
