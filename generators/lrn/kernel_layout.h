#pragma once

#include <functional>

#include "generators/common/storage.h"
#include "generators/lrn/stages.h"

namespace saltern::lrn {

using Place = std::vector<Expr>;

/// How the sliding window finds elements in a kernel's tensors: their type, their blocks of channels, and the
/// zeros around them.
struct KernelLayout {
    Variant variant;
    generators::Storage storage;
    PerAxis<Expr> extents;  ///< The extent along x leaves out a block's padding lanes.
    Window<Expr> reach;
    Expr pitch;       ///< The distance between the window's taps along x.
    bool in_vectors;  ///< Whether a CPU loads several elements at once, under a mask.

    /// Returns the window's domain, with a dimension for each axis that the variant's window lies along.
    [[nodiscard]] RDom window() const;

    [[nodiscard]] Place neighbour(const std::vector<Var>& at, const RDom& offset) const;
    [[nodiscard]] Place mirrored_neighbour(const std::vector<Var>& at, const RDom& offset) const;

    /// An element of one of the kernel's inputs as f32, or zero outside it.
    [[nodiscard]] Expr read(const Func& tensor, const std::vector<Var>& at) const;

    /// Returns a stage's `element`, or zero outside the extents.
    [[nodiscard]] Expr or_zero(const std::vector<Var>& at, const std::function<Expr(Place)>& element) const;

    /// What the kernel's output holds at that place.
    [[nodiscard]] Expr stored(const Func& result, const std::vector<Var>& at) const;
};

}  // namespace saltern::lrn
