#include "generators/common/storage.h"
#include "generators/vol2col/stages.h"

namespace saltern::vol2col {
namespace {

using namespace Halide;
using namespace generators;

struct Element {
    Expr in_rows;  ///< Whether its y and z are.
    Expr value;    ///< Zero unless its x is.
};

/// Of the source. Each of the first three indices should be from 0 to below its limit.
Element element_at(const Inputs& inputs, const Recipe& recipe, std::vector<Expr> place,
                   const PerAxis& limits) {
    PerAxis inside;
    for (int axis = 0; axis < 3; ++axis) {
        inside.at(axis) = place[axis] >= 0 && place[axis] < limits.at(axis);
        const Expr last = inputs.inner.at(axis) - 1;
        place[axis] = recipe.direct || axis > 0 ? clamp(place[axis], 0, last)
                                                : Internal::promise_clamped(place[axis], 0, last);
        place[3 + axis] = clamp(place[3 + axis], 0, inputs.outer.at(axis) - 1);
    }
    const Expr element = inputs.source(place);
    return {inside[1] && inside[2], recipe.direct ? select(inside[0], element, cast(element.type(), 0))
                                                  : load_if(likely(inside[0]), element)};
}

/// The taps that meet a phase: `first + t * step`, if `any` do. Even if none does, `first` is a real tap, and
/// Halide's bounds can see that: a later one times the dilation may not fit 32 bits.
struct Taps {
    Expr any;
    Expr first;
    Expr step;
};

Taps taps_at(const BasicGeometry<Expr>& axis, const Expr& distance, const Expr& count) {
    const Expr step = axis.stride / axis.common;
    const Expr first = cast<int>(cast<int64_t>(distance / axis.common % step) * axis.inverse % step);
    const Expr any = distance % axis.common == 0 && first < count;
    return {any, min(first, count - 1), step};
}

/// How many of the whole problem's patches cover that position of the axis. Where none does, at least 1.
Expr overlaps(const BasicGeometry<Expr>& axis, const Expr& cell, const Expr& phase) {
    const auto [any, first, step] = taps_at(axis, phase + axis.pad, axis.kernel);
    // Each further tap comes from an output this much earlier.
    const Expr back = axis.dilation / axis.common;
    const Expr output = cell + (phase + axis.pad - first * axis.dilation) / axis.stride;
    const Expr earliest = max((output - axis.outputs) / back + 1, 0);
    const Expr latest = min(output / back, (axis.kernel - 1 - first) / step);
    return max(latest - earliest + 1, 1);
}

}  // namespace

Stages vol2col_algorithm(const Inputs& inputs, const Recipe& recipe) {
    Stages stages;
    std::vector<Expr> place(stages.vars.begin(), stages.vars.end());
    PerAxis cells;
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = inputs.geometry.at(index);
        const Expr first = axis.origin + place[3 + index] * axis.dilation;
        // Any longer shift misses the volume just the same.
        place[index] += clamp(first / axis.stride * axis.pitch, -max_col_extent, max_cells);
        place[3 + index] = first % axis.stride;
        cells.at(index) = ((axis.extent - 1 - place[3 + index]) / axis.stride + 1) * axis.pitch;
    }
    const auto [in_rows, value] = element_at(inputs, recipe, place, cells);
    stages.output(stages.vars) = select(in_rows, value, cast(value.type(), 0));
    return stages;
}

Stages col2vol_algorithm(const Inputs& inputs, const Recipe& recipe) {
    Stages stages;
    auto& [vars, taps, sums, cases, output] = stages;
    Region most;
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = inputs.geometry.at(index);
        most.emplace_back(0, (inputs.outer.at(index) - 1) / (axis.stride / axis.common) + 1);
    }
    taps = RDom(most, "taps");

    std::vector<Expr> place(vars.begin(), vars.end());
    PerAxis limits;
    const Type arithmetic = Float(recipe.type == DataType::f64 ? 64 : 32);
    Expr covering = cast(arithmetic, 1);
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = inputs.geometry.at(index);
        const Expr distance = vars[3 + index] - axis.origin;
        const auto [any, first, step] = taps_at(axis, distance, inputs.outer.at(index));
        const Expr skipped = taps[index] * step;
        const Expr meets = any && skipped < inputs.outer.at(index) - first;
        place[3 + index] = first + skipped;
        const Expr shift =
            (distance - first * axis.dilation) / axis.stride - taps[index] * (axis.dilation / axis.common);
        // Any longer shift misses col just the same.
        place[index] += clamp(shift * axis.pitch, -max_cells, max_col_extent);
        limits.at(index) = select(meets, inputs.inner.at(index), 0);
        covering *= cast(arithmetic, overlaps(axis, vars[index], vars[3 + index]));
    }
    sums(vars) = cast(arithmetic, 0);
    const auto [in_rows, value] = element_at(inputs, recipe, place, limits);
    const Expr meets = in_rows && limits[0] > 0;
    if (!recipe.direct) {
        taps.where(opaque(meets));  // As a choice, it would mask every load.
    }
    sums(vars) += widen(recipe.direct ? select(meets, value, cast(value.type(), 0)) : value, recipe.type);

    const Expr total = select(inputs.average, sums(vars) / covering, sums(vars));
    const Expr start = inputs.start(vars);
    output(vars) = narrow(total + widen(select(inputs.accumulate, start, cast(start.type(), 0)), recipe.type),
                          recipe.type);
    cases = {!inputs.average && !inputs.accumulate};
    return stages;
}

}  // namespace saltern::vol2col
