#include "generators/vol2col/planes.h"

#include "generators/common/indexing.h"
#include "generators/lowering/expressions.h"

namespace saltern::vol2col {
namespace {

using namespace Halide;
using namespace generators;

// Both tensors' axes are N, C, then three of taps or phases, and three of outputs or cells.
constexpr int first_tap = 2;
constexpr int first_output = 5;

using Indices = std::array<Expr, kernel_rank>;

/// Takes a count apart into the indices of the axes from `first` to below `end`. The others are zero.
Indices indices_of(const Extents<Expr>& extents, const Expr& count, int first, int end) {
    Indices indices;
    indices.fill(0);
    Digits digits(count);
    for (int axis = end - 1; axis > first; --axis) {
        indices.at(axis) = digits.next(extents.at(axis));
    }
    indices.at(first) = digits.rest();
    return indices;
}

Expr elements_of(const Extents<Expr>& extents, int first, int end) {
    Expr elements = 1;
    for (int axis = first; axis < end; ++axis) {
        elements *= extents.at(axis).value;
    }
    return elements;
}

/// The plane's places in the lattice and in col, and for each axis, its first output's cell and its phase's
/// cells.
Tuple places_of(const PlanesArguments<InGenerator>& arguments, const Expr& plane) {
    const Indices in_col = indices_of(arguments.extents, plane, 0, first_output);
    Indices in_lattice = in_col;
    std::vector<Expr> ranges;
    for (int index = 0; index < 3; ++index) {
        const BasicGeometry<Expr>& axis = arguments.geometry.at(index);
        const Expr stride = max(axis.stride, 1);
        const Expr first = axis.origin + in_col.at(first_tap + index) * axis.dilation;
        // The clamp changes no result, since any longer shift also misses the volume.
        const Expr cell = clamp(first / stride, -max_col_extent, max_cells);
        in_lattice.at(first_tap + index) = first % stride;
        in_lattice.at(first_output + index) = cell;
        ranges.insert(ranges.end(), {cell, (axis.extent - 1 - first % stride) / stride + 1});
    }
    ranges.insert(ranges.begin(),
                  {place_in(arguments.lattice.layout, in_lattice), place_in(arguments.col.layout, in_col)});
    return Tuple(ranges);
}

}  // namespace

PlanesStages planes_from_lattice(const PlanesArguments<InGenerator>& arguments, int threads) {
    PlanesStages stages{.threads = threads};
    auto& [group_threads, planes, plane, thread, block, places, values, stored, output] = stages;
    const Expr all_planes = elements_of(arguments.extents, 0, first_output);
    const Expr outputs = elements_of(arguments.extents, first_output, kernel_rank);
    const Expr stretches = max((outputs - 1) / threads + 1, 1);
    const auto plane_at = [&](const Expr& its_plane, const Expr& its_block) {
        return its_block / stretches * stages.planes + its_plane;
    };
    const auto output_at = [&](const Expr& its_thread, const Expr& its_block) {
        return its_block % stretches * threads + its_thread;
    };
    const auto place_of = [&](auto layout, const Expr& start, const Expr& its_output) {
        layout.origin = 0;
        return wrapping_sum(
            start, place_in(layout, indices_of(arguments.extents, its_output, first_output, kernel_rank)));
    };
    places(plane, block) = places_of(arguments, min(plane_at(plane, block), all_planes - 1));

    const Expr own = output_at(thread, block);
    const Indices indices = indices_of(arguments.extents, own, first_output, kernel_rank);
    const FuncRef entry = places(plane, block);
    Expr inside = constant_condition(true);
    for (int index = 0; index < 3; ++index) {
        inside = inside && within(wrapping_sum(entry[2 + 2 * index], indices.at(first_output + index)),
                                  entry[3 + 2 * index]);
    }
    values(plane, thread, block) =
        read_if(inside, arguments.lattice.memory, place_of(arguments.lattice.layout, entry[0], own));

    stored = RDom(0, planes, 0, threads, 0, stretches * ((all_planes - 1) / planes + 1), "stored");
    stored.where(opaque(output_at(stored.y, stored.z) < outputs));
    const Expr place =
        place_of(arguments.col.layout, places(stored.x, stored.z)[1], output_at(stored.y, stored.z));
    stored.where(
        opaque(plane_at(stored.x, stored.z) < all_planes && within(place, arguments.col.layout.length)));
    store_at(output, arguments.col.layout.length, place, values(stored.x, stored.y, stored.z));
    return stages;
}

}  // namespace saltern::vol2col
