#include "runtime/repack/staging.h"

#include "runtime/core/view_algebra.h"
#include "runtime/repack/repack.h"

namespace saltern::detail {

Staging::~Staging() {
    while (count_ > 0) {
        run_.give_back(copies_[--count_]);
    }
}

bool Staging::ready(const ConstView& view) const {
    const int last = view.shape.rank() - 1;
    return kernel_can_take(view, type_) && (joined_ != Joined::all || dense(view)) &&
           (joined_ != Joined::last_two ||
            (runs_on(view, last) && kernel_can_take(joined(view, last), type_)));
}

View Staging::stand_in(const Dims& shape) {
    const View copy = run_.scratch(type_, shape);
    copies_.at(count_++) = copy.data;
    return copy;
}

ConstView Staging::read(const ConstView& view) {
    if (ready(view)) {
        return view;
    }
    const View copy = stand_in(view.shape);
    copy_tensor(run_, repack_, view, copy);
    return copy;
}

View Staging::write(const View& view) {
    return ready(view) ? view : stand_in(view.shape);
}

void Staging::write_back(const View& written, const View& view) {
    if (written.data != view.data) {
        copy_tensor(run_, repack_, written, view);
    }
}

}  // namespace saltern::detail
