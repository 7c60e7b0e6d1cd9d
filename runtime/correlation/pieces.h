#pragma once

// A problem is run as one or more pieces, each a kernel call on a range of the batch, the groups, the
// displacements and the outputs. That bounds scratch, keeps indices within 32 bits, puts a strided problem's
// displacements on a common lattice, and spares a huge window the taps that miss the images.

#include <algorithm>

#include "runtime/correlation/contract.h"
#include "runtime/problem/range.h"

namespace saltern::correlation {

/// In the banded forward, `index` also counts the vertical displacement, so it runs past the last row.
RowSplit split_rows(Pass pass, const Geometry& piece, const Variant& variant);

/// Whether tensors of the problem's type and layout must be converted for the kernels.
bool needs_staging(const Spec& spec);

/// A piece's share of one axis.
struct Part {
    detail::Range displacements;
    detail::Range outputs;
};

class Pieces {
public:
    Pieces(const Spec& spec, const Variant& variant, const detail::TargetInfo& target);

    /// No piece is larger than this one in any respect.
    [[nodiscard]] Geometry largest() const;

    /// Returns false if even the smallest piece exceeds 32-bit indices.
    [[nodiscard]] bool indexable() const;

    [[nodiscard]] bool single() const;

    /// Whether each piece has all the outputs, and so the same origin.
    [[nodiscard]] bool all_outputs() const;

    /// Returns the cuts along the batch and the groups.
    [[nodiscard]] std::array<detail::Cut, 2> image_cuts() const;

    /// Returns the cuts along the vertical outputs and displacements, and then the horizontal ones.
    [[nodiscard]] std::array<detail::Cut, 4> cost_cuts() const;

    /// Returns the geometry that the kernel is given for one piece.
    [[nodiscard]] Geometry piece(int64_t batch, int64_t groups, const Part& vertical,
                                 const Part& horizontal) const;

private:
    [[nodiscard]] bool fits() const;

    Pass pass_;
    Variant variant_;
    bool staged_;
    int64_t staging_elements_;
    Geometry whole_;
    int64_t batch_;
    int64_t groups_;
    Part y_;  // The first piece's part of each axis.
    Part x_;
};

}  // namespace saltern::correlation
