#include "generators/common/storage.h"
#include "generators/lrn/power.h"
#include "generators/lrn/stages.h"

namespace saltern::lrn {
namespace {

using namespace Halide;
using namespace generators;
using Place = std::vector<Expr>;

/// 1 or 0, in a way that no compiler turns back into a choice.
Expr weight_of(const Expr& condition) {
    return is_const_one(Internal::simplify(condition)) ? 1.0F
                                                       : cast<float>(popcount(select(condition, 1, 0)));
}

Place shifted(const std::vector<Var>& vars, const RDom& window, const Recipe& recipe, const Expr& pitch,
              int direction) {
    Place place(vars.begin(), vars.end());
    for (int axis = 0, dimension = 0; axis < window_rank; ++axis) {
        if (recipe.has_window(axis)) {
            place[axis] += direction * (axis == 0 ? pitch : 1) * window[dimension++];
        }
    }
    return place;
}

/// `read` gives an element within the extents, as that type.
template <typename Read>
Expr or_zero(const std::vector<Var>& vars, const PerAxis& extents, const Recipe& recipe, DataType type,
             Read read) {
    Place place(vars.begin(), vars.end());
    Expr in_rows = Internal::const_true();
    for (int axis = 1; axis < window_rank; ++axis) {
        if (!recipe.direct() || recipe.has_window(axis)) {
            place[axis] = clamp(vars[axis], 0, extents.at(axis) - 1);
            in_rows = recipe.has_window(axis) ? in_rows && place[axis] == vars[axis] : in_rows;
        }
    }
    const Expr in_row = vars[0] >= 0 && vars[0] < extents[0];
    if (recipe.direct()) {
        place[0] = clamp(vars[0], 0, extents[0] - 1);
        return select(in_rows && in_row, widen(read(place), type), 0.0F);
    }
    place[0] = Internal::promise_clamped(vars[0], 0, extents[0] - 1);
    // A choice would mask every load. The row that stands in for a missing one is in the same window, so even
    // a NaN in it does no harm.
    return weight_of(in_rows) * widen(load_if(likely(in_row), read(place)), type);
}

}  // namespace

Stages algorithm(const Inputs& inputs, const Recipe& recipe) {
    Stages stages;
    auto& [vars, window, values, squares, terms, shares, shared, output, cases] = stages;
    Region reach;
    for (int axis = 0; axis < window_rank; ++axis) {
        if (recipe.has_window(axis)) {
            reach.emplace_back(-inputs.before.at(axis), inputs.before.at(axis) + 1 + inputs.after.at(axis));
        }
    }
    window = RDom(reach, "window");
    const auto padded = [&](const Func& tensor) {
        return or_zero(vars, inputs.extents, recipe, recipe.type, [&](Place place) {
            if (recipe.block != 0) {
                place[2] = Internal::promise_clamped(vars[0] / recipe.block, 0,
                                                     (inputs.extents[0] - 1) / recipe.block);
                place[0] = vars[0] % recipe.block;
            }
            return Expr(tensor(place));
        });
    };

    // Each window is summed afresh: a running sum would cancel after a large value.
    values(vars) = padded(inputs.x);
    const Expr neighbour = values(shifted(vars, window, recipe, inputs.pitch, 1));
    squares(vars) = 0.0F;
    squares(vars) += neighbour * neighbour;
    const Expr omega = inputs.k + inputs.scale * squares(vars);
    const Expr usual = inputs.beta == 0.75F;
    const Expr power = select(usual, to_minus_three_quarters(omega), to_minus(inputs.beta, omega));

    Func result("result");
    if (inputs.grad.defined()) {
        const Expr own = padded(inputs.grad) * power;
        terms(vars) = {own, own * values(vars) / omega};
        shares(vars) = or_zero(vars, inputs.extents, recipe, DataType::f32,
                               [&](const Place& place) { return Expr(terms(place)[1]); });
        shared(vars) = 0.0F;
        shared(vars) += shares(shifted(vars, window, recipe, inputs.pitch, -1));
        result(vars) = terms(vars)[0] - 2 * inputs.scale * inputs.beta * values(vars) * shared(vars);
        cases = {usual};
    } else {
        result(vars) = select(inputs.gives_omega, omega, values(vars) * power);
        cases = {inputs.gives_omega, usual};
    }

    Place place(vars.begin(), vars.end());
    if (recipe.block != 0) {
        place[0] += recipe.block * std::exchange(place[2], 0);
    }
    const bool has_surplus = recipe.block != 0 || recipe.along == Along::any || recipe.along == Along::y;
    output(vars) = narrow(
        select(has_surplus ? place[0] < inputs.extents[0] : Internal::const_true(), result(place), 0.0F),
        recipe.type);
    return stages;
}

}  // namespace saltern::lrn
