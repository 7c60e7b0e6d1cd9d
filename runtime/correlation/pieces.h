#pragma once

// A problem is run as one or more pieces, each a kernel call on a range of the batch, the groups and the
// displacements. That one device bounds scratch, keeps indices within 32 bits, and puts the displacements
// of a strided problem on a common lattice.

#include <algorithm>

#include "runtime/correlation/geometry.h"
#include "runtime/correlation/recipe.h"
#include "runtime/problem/range.h"

namespace saltern::correlation {

/// The axis on the coarsest lattice that holds all its windows, with every n-th displacement, for the
/// lowest n that keeps them on that lattice too. `count` is left as it was.
Axis on_lattice(const Axis& axis);

/// The axes of a kernel's output rows: row (phase, index, sub) is `(phase + index * period) * subs + sub`.
struct RowSplit {
    int64_t period = 1;
    int64_t phases = 1;
    int64_t indices = 1;
    int64_t subs = 1;
};

/// In the banded forward, `index` also counts the vertical displacement, so it runs past the last row.
RowSplit split_rows(Pass pass, const Geometry& piece, const Recipe& recipe);

/// Whether tensors of the problem's type and layout must be converted for the kernels.
bool needs_staging(const Spec& spec);

class Pieces {
public:
    Pieces(const Spec& spec, const Recipe& recipe, const detail::TargetInfo& target);

    /// No piece is larger than this one in any respect.
    [[nodiscard]] Geometry largest() const;

    /// False if even the smallest piece is past 32-bit indices.
    [[nodiscard]] bool indexable() const;

    [[nodiscard]] bool single() const;

    /// Calls `visit(batch, groups)`.
    template <typename Visit>
    void for_each_images(Visit visit) const {
        detail::for_each_range(whole_.batch, batch_, 1, [&](const detail::Range& batch) {
            detail::for_each_range(whole_.groups, groups_, 1,
                                   [&](const detail::Range& groups) { visit(batch, groups); });
        });
    }

    /// Calls `visit(vertical, horizontal)`.
    template <typename Visit>
    void for_each_displacements(Visit visit) const {
        detail::for_each_range(whole_.y.count, y_.count, y_.step, [&](const detail::Range& vertical) {
            detail::for_each_range(whole_.x.count, x_.count, x_.step,
                                   [&](const detail::Range& horizontal) { visit(vertical, horizontal); });
        });
    }

    /// What the kernel is told.
    [[nodiscard]] Geometry piece(int64_t batch, int64_t groups, const detail::Range& vertical,
                                 const detail::Range& horizontal) const;

private:
    [[nodiscard]] bool fits() const;

    Pass pass_;
    Recipe recipe_;
    bool staged_;
    int64_t staging_elements_;
    Geometry whole_;
    int64_t batch_;
    int64_t groups_;
    detail::Range y_;  // The first piece's displacements.
    detail::Range x_;
};

}  // namespace saltern::correlation
