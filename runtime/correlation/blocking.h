#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/correlation/contract.h"

namespace saltern::correlation {

/// Cuts a piece's output into the blocks that are a CPU kernel's parallel tasks: small enough that a
/// block's packed rows stay in the level-2 cache, and as few as keep the threads evenly busy.
class Blocking {
public:
    Blocking(Pass pass, const Geometry& piece, const Variant& variant, int lanes, int threads);

    /// A block's width and height, in register tiles.
    [[nodiscard]] int64_t columns() const { return columns_; }
    [[nodiscard]] int64_t rows() const { return rows_; }

    /// A bound on what the schedules in schedules/cpu allocate for one block.
    [[nodiscard]] size_t scratch_bytes() const { return static_cast<size_t>(footprint()); }

    /// Whether a block's scratch is within 2 MiB plus the size of the inputs.
    [[nodiscard]] bool within_budget() const;

private:
    [[nodiscard]] double footprint() const;

    /// Bytes of the tensors themselves that successive rows read again.
    [[nodiscard]] double reread() const;

    Pass pass_;
    Geometry piece_;
    Variant variant_;
    int64_t tile_width_;
    int64_t columns_ = 1;
    int64_t rows_ = 1;
};

}  // namespace saltern::correlation
