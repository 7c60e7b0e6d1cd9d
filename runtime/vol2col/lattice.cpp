#include "runtime/vol2col/lattice.h"

#include "runtime/core/view_algebra.h"
#include "runtime/repack/repack.h"

namespace saltern::vol2col {

using namespace detail;

Lattice::Lattice(Run& run, const Implementation& row, const Spec& spec, const View& volume, bool must_copy)
    : run_(run), repack_(*row.repack), spec_(spec), volume_(volume), view_(volume) {
    if (must_copy || needs_copy(spec, volume)) {
        Dims shape = spec.lattice_shape();
        std::copy_n(volume.shape.begin(), 2, shape.begin());
        view_ = run.scratch(spec.type, shape);
    }
    while (view_.shape.rank() < Dims::max_rank) {
        view_ = with_axis(view_, 2, 1, 0);
    }
}

Lattice::~Lattice() {
    if (view_.data != volume_.data) {
        run_.give_back(view_.data);
    }
}

bool Lattice::needs_copy(const Spec& spec, const ConstView& volume) {
    return !kernel_can_take(volume, spec.type) ||
           std::ranges::any_of(spec.axes, [](const Axis& axis) { return axis.phases() > 1; });
}

void Lattice::transfer(bool inwards) const {
    if (view_.data == volume_.data) {
        return;
    }
    // Along each axis, either the whole cells or what is left for the last one.
    for (unsigned lasts = 0; lasts < 8; ++lasts) {
        View volume = volume_;
        View lattice = view_;
        for (int index = 0; index < 3; ++index) {
            const Axis& axis = spec_.axes.at(index);
            const bool last = (lasts >> index & 1U) != 0;
            const Range cells =
                last ? Range{axis.extent / axis.stride, 1, 1} : Range{0, axis.extent / axis.stride};
            const int64_t phases = last ? axis.extent % axis.stride : axis.phases();
            lattice = slice(slice(lattice, 5 + index, cells), 2 + index, {0, phases});
            const int own = 2 + 2 * index;
            const int64_t step = volume.strides[own];
            volume =
                with_axis(slice(volume, own,
                                {cells.begin * axis.stride, cells.count, cells.count > 1 ? axis.stride : 1}),
                          2 + index, phases, step);
        }
        if (lattice.shape.elements() > 0) {
            inwards ? copy_tensor(run_, repack_, volume, lattice)
                    : copy_tensor(run_, repack_, lattice, volume);
        }
    }
}

}  // namespace saltern::vol2col
