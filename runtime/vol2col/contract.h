#pragma once

// The variant and the kernels' arguments, which the generator and the launcher of vol2col and col2vol share.

#include "runtime/contract/arguments.h"
#include "runtime/contract/division.h"
#include "runtime/contract/variant.h"
#include "runtime/problem/targets.h"
#include "runtime/vol2col/spec.h"

namespace saltern::vol2col {

/// The one method moves whole rows between col and the volume's lattice, which is the volume deinterleaved by
/// its strides: position `cell * stride + phase` is at (phase, cell).
enum class Method { rows };

inline constexpr auto method_names = std::to_array<detail::Named<Method>>({{"rows", Method::rows}});

struct Variant {
    using Spec = vol2col::Spec;

    Method method = Method::rows;
    DataType type = DataType::f32;  ///< The one type that it takes.
    int cache_kb = 24;              ///< How much a CPU's task writes.
    int group_y = 1;                ///< The warps of a GPU's work-group.

    void for_each_knob(auto visit) {
        visit("method", method, method_names);
        visit("dtype", type, detail::type_names);
        visit("cache_kb", cache_kb, detail::Limits{1, 512});
        visit("group_y", group_y, detail::Limits{1, 16});
    }

    [[nodiscard]] std::string describe() const { return detail::concat("dtype=", name_of(type)); }

    [[nodiscard]] std::string objection(const Spec& spec, const detail::TargetInfo& /*target*/) const {
        return type == spec.type ? "" : "the kernel takes only " + describe();
    }
};

/// The longest axes that a kernel is given: of a lattice, and of a piece of col. An index along either, moved
/// by as much as the other's length, still fits 32 bits with room for a vector.
inline constexpr int max_cells = 1 << 30;
inline constexpr int max_col_extent = 1 << 29;

/// What a kernel is told of an axis.
template <typename Number>
struct BasicGeometry {
    Number extent;
    Number stride;
    Number dilation;
    Number origin;  ///< The position of the first tap and output that this call's col holds.

    // These three describe the whole problem and not the piece, since averaging counts all patches.
    Number kernel;
    Number outputs;
    Number pad;

    /// `common` is gcd(stride, dilation), and a phase meets taps `stride / common` apart. `inverse` finds the
    /// first of them: it is the inverse of `dilation / common` modulo that step.
    Number common;
    Number inverse;

    /// The elements that each cell has. It is more than 1 only where the launcher has joined y and x, and
    /// passes that as x: a cell is then a whole row.
    Number pitch = 1;

    void for_each_field(auto visit) {
        visit("extent", extent);
        visit("stride", stride);
        visit("dilation", dilation);
        visit("origin", origin);
        visit("kernel", kernel);
        visit("outputs", outputs);
        visit("pad", pad);
        visit("common", common);
        visit("inverse", inverse);
        visit("pitch", pitch);
    }
};

/// The axes are z, y and x, in that order.
template <typename Number>
using Geometries = std::array<BasicGeometry<Number>, 3>;

/// What a CPU's task covers of the result, which is whole rows.
template <typename Number>
struct Task {
    Number y;
    Number z;
    Number i;  ///< The taps along x in col, or the phases in a lattice.
    Number j;  ///< The taps or the phases along y.

    void for_each_field(auto visit) {
        visit("y", y);
        visit("z", z);
        visit("i", i);
        visit("j", j);
    }
};

/// Col is [N, C, taps..., outputs...], and a lattice is [N, C, phases..., cells...], with three of each.
inline constexpr int kernel_rank = 8;

template <typename Side>
struct Vol2ColArguments {
    Integers<Side, Geometries> geometry;
    Integers<Side, Task> task;
    Input<Side, kernel_rank> lattice;
    Output<Side, kernel_rank> col;

    void for_each_field(auto visit) {
        visit("geometry", geometry);
        visit("task", task);
        visit("lattice", lattice);
        visit("col", col);
    }
};

template <typename Number>
using Extents = std::array<Divisor<Number>, kernel_rank>;

/// A GPU's threads run through a whole plane of col, however short its rows are.
template <typename Side>
struct PlanesArguments {
    Integers<Side, Geometries> geometry;
    Integers<Side, Extents> extents;  ///< Those of col.
    StridedInput<Side, kernel_rank> lattice;
    StridedOutput<Side, kernel_rank> col;

    void for_each_field(auto visit) {
        visit("geometry", geometry);
        visit("extent", extents);
        visit("lattice", lattice);
        visit("col", col);
    }
};

template <typename Side>
struct Col2VolArguments {
    Integers<Side, Geometries> geometry;
    Integers<Side, Task> task;
    Flag<Side> accumulate;
    Flag<Side> average;
    Input<Side, kernel_rank> col;
    Input<Side, kernel_rank> start;  ///< The lattice that it adds to, if it accumulates.
    Output<Side, kernel_rank> lattice;

    void for_each_field(auto visit) {
        visit("geometry", geometry);
        visit("task", task);
        visit("accumulate", accumulate);
        visit("average", average);
        visit("col", col);
        visit("start", start);
        visit("lattice", lattice);
    }
};

inline constexpr KernelSlot<Vol2ColArguments> vol2col_kernel{0};
inline constexpr KernelSlot<PlanesArguments> planes_kernel{0};
inline constexpr KernelSlot<Col2VolArguments> col2vol_kernel{0};

}  // namespace saltern::vol2col
