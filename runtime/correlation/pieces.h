#pragma once

// A problem is run as one or more pieces, each a kernel call on a range of the batch, the groups, the
// displacements and the outputs. That one device bounds scratch, keeps indices within 32 bits, puts the
// displacements of a strided problem on a common lattice, and spares a huge window the taps that miss the
// images.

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

/// The positions of a at which a pair can add anything. A product needs a's own pixel, and a difference
/// either's.
detail::Range live_positions(const Axis& axis, Metric metric);

/// A piece's share of one axis.
struct Part {
    detail::Range displacements;
    detail::Range outputs;
};

class Pieces {
public:
    Pieces(const Spec& spec, const Recipe& recipe, const detail::TargetInfo& target);

    /// No piece is larger than this one in any respect.
    [[nodiscard]] Geometry largest() const;

    /// False if even the smallest piece is past 32-bit indices.
    [[nodiscard]] bool indexable() const;

    [[nodiscard]] bool single() const;

    /// Whether each piece has all the outputs, and so the same origin.
    [[nodiscard]] bool all_outputs() const;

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
    void for_each_part(Visit visit) const {
        const auto along = [](const Axis& whole, const Part& first, auto inner) {
            const auto& [displacements, outputs] = first;
            detail::for_each_range(whole.output, outputs.count, 1, [&](const detail::Range& some_outputs) {
                detail::for_each_range(whole.count, displacements.count, displacements.step,
                                       [&](const detail::Range& some) { inner(Part{some, some_outputs}); });
            });
        };
        along(whole_.y, y_, [&](const Part& vertical) {
            along(whole_.x, x_, [&](const Part& horizontal) { visit(vertical, horizontal); });
        });
    }

    /// What the kernel is told.
    [[nodiscard]] Geometry piece(int64_t batch, int64_t groups, const Part& vertical,
                                 const Part& horizontal) const;

private:
    [[nodiscard]] bool fits() const;

    Pass pass_;
    Recipe recipe_;
    bool staged_;
    int64_t staging_elements_;
    Geometry whole_;
    int64_t batch_;
    int64_t groups_;
    Part y_;  // The first piece's.
    Part x_;
};

}  // namespace saltern::correlation
