#pragma once

#include "runtime/core/run.h"
#include "runtime/vol2col/spec.h"

namespace saltern::vol2col {

/// Channels of a volume as kernels take them, [N, C, phases..., cells...]: the volume itself, or a copy.
class Lattice {
public:
    /// `volume` is [N, C, z, y, x].
    Lattice(detail::Run& run, const Implementation& row, const Spec& spec, const View& volume);
    Lattice(const Lattice&) = delete;
    Lattice& operator=(const Lattice&) = delete;
    ~Lattice();

    static bool needs_copy(const Spec& spec, const ConstView& volume);

    [[nodiscard]] const View& view() const { return view_; }

    // These do nothing unless it is a copy.
    void read() const { transfer(true); }
    void write_back() const { transfer(false); }

private:
    void transfer(bool inwards) const;

    detail::Run& run_;
    const Implementation& row_;
    int64_t stride_;  // The stride along x.
    bool is_copy_;
    View volume_;
    View rows_;  // The copy as it lies in memory: [x's phases, N, C, z, y, x's cells].
    View view_;
};

}  // namespace saltern::vol2col
