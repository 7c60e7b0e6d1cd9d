#pragma once

// How a vol2col or col2vol kernel is made, and from that, which problems it takes.

#include <vector>

#include "runtime/problem/key_reader.h"
#include "runtime/vol2col/spec.h"

namespace saltern::vol2col {

/// Written as `rows dtype=f16`, or with `direct` for an autoscheduler.
struct Recipe {
    bool direct = false;
    DataType type = DataType::f32;
    int cache_kb = 24;  ///< What a CPU's task writes.
    int group_y = 1;    ///< The rows of a GPU's work-group.
};

Recipe parse_recipe(std::string_view text);

/// The knobs that matter on that back end, with their ranges.
std::vector<detail::IntegerKey> knobs_of(Backend backend);

/// Says in a line which problems the recipe takes.
std::string describe(const Recipe& recipe);

/// Why the recipe declines the problem, or nothing.
std::string objection(const Recipe& recipe, const Spec& spec);

/// Whether a kernel with the one's kernel, strides and dilations as constants takes the other.
bool same_class(const Spec& example, const Spec& wanted);

/// The longest axes that a kernel is given: of a lattice, and of a piece of col. An index along either, moved
/// by as much as the other's length, still fits 32 bits with room for a vector.
inline constexpr int max_cells = 1 << 30;
inline constexpr int max_col_extent = 1 << 29;

/// What a kernel is told of an axis. The host has numbers, and a generator has expressions.
template <typename Number>
struct BasicGeometry {
    Number extent;
    Number stride;
    Number dilation;
    Number origin;  ///< The position of the first tap and output that this call's col holds.

    // Of the whole problem, for averaging.
    Number kernel;
    Number outputs;
    Number pad;

    /// A phase meets taps `stride / common` apart. This finds the first: the dilation's inverse modulo that
    /// step, once both have lost their common factor.
    Number common;
    Number inverse;

    Number pitch = 1;  ///< The elements in a cell. Only x may have more than one, when it stands for y.

    template <typename Visit>
    void for_each_field(Visit visit) {
        visit(extent, "extent");
        visit(stride, "stride");
        visit(dilation, "dilation");
        visit(origin, "origin");
        visit(kernel, "kernel");
        visit(outputs, "outputs");
        visit(pad, "pad");
        visit(common, "common");
        visit(inverse, "inverse");
        visit(pitch, "pitch");
    }
};

using Geometry = BasicGeometry<int64_t>;

Geometry geometry_of(const Axis& axis);

}  // namespace saltern::vol2col
