#include "runtime/lookup/launcher.h"

#include <cmath>

namespace saltern::lookup {
namespace {

using namespace detail;

/// Copies of a and of its gradient, one level's cells and samples, and the positions.
int64_t elements_for_a_pixel(const Spec& spec) {
    return 2 * (spec.channels + spec.window().height * spec.window().width) + 8;
}

double elements_for_an_image(const Spec& spec) {
    const Size<int64_t> window = spec.window();
    return static_cast<double>(sampling::pitch_for(spec.channels)) *
           static_cast<double>((spec.b.height + 2 * window.height) * (spec.b.width + 2 * window.width));
}

}  // namespace

WindowsLauncher::WindowsLauncher(const Setup<Variant>& setup, int64_t elements)
    : spec_(setup.spec),
      row_(setup.row),
      arrangement_(row_.backend),
      windows_(row_, sampling_slots(row_.backend), spec_.window()),
      pieces_(Pieces::of_at_most(elements / elements_for_a_pixel(spec_), spec_.batch, spec_.a.height,
                                 spec_.a.width)) {
    pieces_.take_at_most_images(static_cast<double>(elements) / elements_for_an_image(spec_));
}

std::string WindowsLauncher::objection() const {
    const double image = elements_for_an_image(spec_);
    if (image > sampling::most_indexed) {
        return concat("one image of b, with a border as wide as a window, would be more than the ",
                      sampling::most_indexed, " elements that a kernel can index");
    }
    return image * static_cast<double>(spec_.batch * spec_.levels) > max_elements
               ? "b's pyramid would be past the limit of 2^48 elements"
               : "";
}

int64_t WindowsLauncher::piece_elements() const {
    return pieces_.most_pixels() * elements_for_a_pixel(spec_) + int64_t{Staging::overhead_bytes};
}

WindowsLauncher::Sight::Sight(const WindowsLauncher& launcher, Run& run, const Piece& piece,
                              const ConstView& coords)
    : launcher_(launcher),
      run_(run),
      first_row_(piece.rows.begin),
      staging_(run, launcher.row_),
      coords_(staging_.read(piece.of(coords))) {
    const Dims windows = {piece.images.count, 1, piece.rows.count, piece.columns.count};
    origins_ = staging_.scratch(sampling::Windows::origins_shape(windows));
    cells_ = staging_.scratch(launcher.windows_.cells_shape(windows));
}

Aim<OnHost> WindowsLauncher::Sight::aim_at(int64_t level) const {
    const Spec& spec = launcher_.spec_;
    const Aim<OnHost> aim = {.window = spec.window(),
                             .first_row = spec.axes == 1 ? first_row_ : 0,
                             .scale = std::ldexp(1.0F, -static_cast<int>(level)),
                             .coords = coords_};
    call_kernel(run_, launcher_.row_, locate_kernel,
                {.level = spec.b_on(level), .aim = aim, .origins = origins_});
    return aim;
}

}  // namespace saltern::lookup
