#include "generators/correlation/common_steps.h"

#include "generators/lowering/expressions.h"

namespace saltern::correlation {

using namespace generators;

Func padded_rows(const Func& tensor, const Expr& width, const Expr& height) {
    using Halide::_;
    const Var x("x"), y("y");
    const Expr element = tensor(promised_within(x, 0, width - 1), clamp(y, 0, height - 1), _);
    const Expr in_row = load_if(likely(x >= 0 && x < width), element);
    Func padded(tensor.name() + "_padded");
    padded(x, y, _) = select(y >= 0 && y < height, in_row, 0.0F);
    return padded;
}

Expr pair_cost(const Shape& shape, const Expr& a, const Expr& b) {
    return select(shape.is_product, a * b, abs(a - b));
}

void pack_images(ForwardStages& stages, const Shape& shape, const ForwardInputs& inputs,
                 const Expr& lattice_row, const Expr& a_needed, const Expr& b_needed) {
    const auto& [x, y, phase, v, u, c, g, n] = stages.vars();
    const Func a = padded_rows(inputs.a, shape.x.input, shape.y.input);
    const Func b = padded_rows(inputs.b, shape.x.input, shape.y.input);
    const Expr column = shape.x.origin + x * shape.x.pitch;
    const Expr row = shape.y.origin + lattice_row * shape.y.pitch;
    stages.a_packed = Func("a_packed");
    stages.b_packed = Func("b_packed");
    stages.a_packed(x, y, c, phase, g, n) = store_if(a_needed, a(column, row, c, g, n));
    stages.b_packed(x, y, c, phase, g, n) =
        store_if(b_needed, b(column + shape.x.first, row + shape.y.first, c, g, n));
}

void scale_and_store(ForwardStages& stages, const Shape& shape, const ForwardInputs& inputs,
                     const Func& totals, const Expr& exist) {
    const std::vector<Var> at = stages.cost_vars();
    stages.result = Func("result");
    stages.result(at) = totals(at) * shape.scale;
    // Tiles may overhang the displacements.
    const Expr slope =
        inputs.slopes(min(stages.v, shape.x.count - 1), min(stages.u, shape.y.count - 1), stages.g);
    inputs.epilogue.apply(stages.result, slope);

    stages.output = Func("costs_out");
    stages.output(at) = store_if(exist, stages.result(at));
}

Expr grad_of_window_at(const BackwardStages& stages, const Shape& shape, const BackwardInputs& inputs,
                       const Expr& column, const Expr& row) {
    const Func grad = padded_rows(inputs.grad, shape.x.output, shape.y.output);
    return select(column % shape.x.stride == 0 && row % shape.y.stride == 0,
                  grad(column / shape.x.stride, row / shape.y.stride, stages.v, stages.u, stages.g, stages.n),
                  0.0F);
}

}  // namespace saltern::correlation
