#include "runtime/vol2col/lattice.h"

#include "runtime/contract/view_algebra.h"
#include "runtime/core/copy.h"

namespace saltern::vol2col {

using namespace detail;

Lattice::Lattice(Run& run, const Implementation& row, const Spec& spec, const View& volume)
    : run_(run),
      row_(row),
      stride_(spec.axes[2].stride),
      is_copy_(needs_copy(spec, volume)),
      volume_(volume),
      view_(volume) {
    if (!is_copy_) {
        view_ = with_rank(volume, 8, 2);
        return;
    }
    // Only x is taken apart in memory. The phases of z and y are a matter of strides.
    const Dims lattice = spec.lattice_shape();
    rows_ = run.scratch(spec.type, {lattice[4], volume.shape[0], volume.shape[1], lattice[2] * lattice[5],
                                    lattice[3] * lattice[6], lattice[7]});
    view_ = move_axis(split_axis(rows_, 4, lattice[6]), 5, 3);
    view_ = move_axis(split_axis(view_, 4, lattice[5]), 5, 3);
    view_ = move_axis(view_, 0, 4);
}

Lattice::~Lattice() {
    if (is_copy_) {
        run_.give_back(ScratchPlace::of(view_));
    }
}

bool Lattice::needs_copy(const Spec& spec, const ConstView& volume) {
    return !kernel_can_take(volume, spec.type) ||
           std::ranges::any_of(spec.axes, [](const Axis& axis) { return axis.phases() > 1; });
}

void Lattice::transfer(bool inwards) const {
    if (!is_copy_) {
        return;
    }
    const auto copy = [&](const Range& cells, int64_t phases) {
        if (cells.count == 0 || phases == 0) {
            return;
        }
        View rows = slice(slice(rows_, 5, cells), 0, {0, phases});
        rows = slice(slice(rows, 3, {0, volume_.shape[2]}), 4, {0, volume_.shape[3]});
        const Range firsts = {cells.begin * stride_, cells.count, cells.count > 1 ? stride_ : 1};
        const View volume = with_axis(slice(volume_, 4, firsts), 0, phases, volume_.strides[4]);
        inwards ? copy_tensor(run_, row_, volume, rows) : copy_tensor(run_, row_, rows, volume);
    };
    const int64_t whole_cells = volume_.shape[4] / stride_;
    copy({0, whole_cells}, stride_);
    copy({whole_cells, 1}, volume_.shape[4] % stride_);
}

}  // namespace saltern::vol2col
