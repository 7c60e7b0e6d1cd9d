#include "generators/lrn/sliding_window.h"

#include "generators/lrn/power.h"

namespace saltern::lrn {
namespace {

/// Defines the stages up to the window's sum, and returns omega.
Expr sum_squares(Stages& stages, const KernelLayout& layout, const Coefficients& coefficients,
                 const Func& x) {
    const std::vector<Var>& at = stages.vars;
    stages.window = layout.window();
    stages.values(at) = layout.read(x, at);
    // Each window is summed afresh: a running sum would cancel after a large value.
    const Expr neighbour = stages.values(layout.neighbour(at, stages.window));
    stages.squares(at) = 0.0F;
    stages.squares(at) += neighbour * neighbour;
    return coefficients.k + coefficients.scale * stages.squares(at);
}

}  // namespace

Stages sliding_forward(const KernelLayout& layout, const Coefficients& coefficients, const Func& x,
                       const Expr& gives_omega) {
    Stages stages;
    const std::vector<Var>& at = stages.vars;
    const Expr omega = sum_squares(stages, layout, coefficients, x);
    Func result("result");
    result(at) = select(gives_omega, omega, stages.values(at) * inverse_power(omega, coefficients.beta));
    stages.output(at) = layout.stored(result, at);
    stages.cases = {gives_omega, is_three_quarters(coefficients.beta)};
    return stages;
}

Stages sliding_backward(const KernelLayout& layout, const Coefficients& coefficients, const Func& x,
                        const Func& grad) {
    Stages stages;
    auto& [at, window, values, squares, terms, shares, share_sums, output, cases] = stages;
    const auto& [scale, beta, k] = coefficients;
    const Expr omega = sum_squares(stages, layout, coefficients, x);
    const Expr own = layout.read(grad, at) * inverse_power(omega, beta);
    terms(at) = {own, own * values(at) / omega};

    shares(at) = layout.or_zero(at, [&](const Place& place) { return Expr(stages.terms(place)[1]); });
    share_sums(at) = 0.0F;
    share_sums(at) += shares(layout.mirrored_neighbour(at, window));
    Func result("result");
    result(at) = terms(at)[0] - 2 * scale * beta * values(at) * share_sums(at);
    output(at) = layout.stored(result, at);
    cases = {is_three_quarters(beta)};
    return stages;
}

}  // namespace saltern::lrn
