#include "generators/vol2col/lattice.h"

#include "generators/lowering/expressions.h"

namespace saltern::vol2col {
namespace {

using namespace Halide;
using namespace generators;

using PerAxis = std::array<Expr, 3>;

struct Element {
    Expr in_rows;  ///< Whether its y and z are within their limits.
    Expr value;    ///< Zero unless its x is within its limit.
};

/// An element of a tensor whose first three indices should each be from 0 to below their limit.
Element element_at(const ImageParam& tensor, std::vector<Expr> place, const PerAxis& limits) {
    PerAxis inside;
    for (int axis = 0; axis < 3; ++axis) {
        inside.at(axis) = place[axis] >= 0 && place[axis] < limits.at(axis);
        const Expr last = tensor.dim(axis).extent() - 1;
        place[axis] = axis > 0 ? clamp(place[axis], 0, last) : promised_within(place[axis], 0, last);
        place[3 + axis] = clamp(place[3 + axis], 0, tensor.dim(3 + axis).extent() - 1);
    }
    return {inside[1] && inside[2], load_if(likely(inside[0]), tensor(place))};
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

/// How many of the whole problem's patches cover that position of the axis, or 1 where none does.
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

Stages columns_from_lattice(const AxisGeometries& geometry, const ImageParam& lattice) {
    Stages stages;
    std::vector<Expr> place(stages.vars.begin(), stages.vars.end());
    PerAxis cells;
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = geometry.at(index);
        const Expr first = axis.origin + place[3 + index] * axis.dilation;
        // The clamp changes no result, since any longer shift also misses the volume.
        place[index] += clamp(first / axis.stride * axis.pitch, -max_col_extent, max_cells);
        place[3 + index] = first % axis.stride;
        cells.at(index) = ((axis.extent - 1 - place[3 + index]) / axis.stride + 1) * axis.pitch;
    }
    const auto [in_rows, value] = element_at(lattice, place, cells);
    stages.output(stages.vars) = select(in_rows, value, cast(value.type(), 0));
    return stages;
}

Stages lattice_from_columns(const AxisGeometries& geometry, const ImageParam& col, const Storage& storage,
                            const Accumulation& accumulation) {
    Stages stages;
    auto& [vars, taps, sums, cases, output] = stages;
    Region most;
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = geometry.at(index);
        most.emplace_back(0, (col.dim(3 + index).extent() - 1) / (axis.stride / axis.common) + 1);
    }
    taps = RDom(most, "taps");

    std::vector<Expr> place(vars.begin(), vars.end());
    PerAxis limits;
    const Type arithmetic = Float(storage.type() == DataType::f64 ? 64 : 32);
    Expr covering = cast(arithmetic, 1);
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = geometry.at(index);
        const Expr distance = vars[3 + index] - axis.origin;
        const auto [any, first, step] = taps_at(axis, distance, col.dim(3 + index).extent());
        const Expr skipped = taps[index] * step;
        const Expr meets = any && skipped < col.dim(3 + index).extent() - first;
        place[3 + index] = first + skipped;
        const Expr shift =
            (distance - first * axis.dilation) / axis.stride - taps[index] * (axis.dilation / axis.common);
        // The clamp changes no result, since any longer shift also misses col.
        place[index] += clamp(shift * axis.pitch, -max_cells, max_col_extent);
        limits.at(index) = select(meets, col.dim(index).extent(), 0);
        covering *= cast(arithmetic, overlaps(axis, vars[index], vars[3 + index]));
    }
    sums(vars) = cast(arithmetic, 0);
    place[6] = min(place[6], col.dim(6).extent() - 1);  // A GPU's tile may overhang the channels.
    const auto [in_rows, value] = element_at(col, place, limits);
    taps.where(opaque(in_rows && limits[0] > 0));  // A select here would mask every load.
    sums(vars) += storage.widen(value);

    const auto& [average, accumulate, start] = accumulation;
    const Expr total = select(average, sums(vars) / covering, sums(vars));
    const Expr earlier = select(accumulate, start(vars), cast(start.type(), 0));
    output(vars) = storage.narrow(total + storage.widen(earlier));
    cases = {!average && !accumulate};
    return stages;
}

}  // namespace saltern::vol2col
