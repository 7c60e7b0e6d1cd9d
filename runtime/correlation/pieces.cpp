#include "runtime/correlation/pieces.h"

#include <numeric>

namespace saltern::correlation {
namespace {

using namespace detail;

// A worker's packed rows and weights grow with a piece's displacements, so these cap them.
constexpr int64_t max_rows = 45;
constexpr int64_t max_displacements = 2048;
constexpr int64_t max_span = 512;  // Lattice points from the first horizontal displacement to the last.

// Staged tensors of this many elements stay in the last-level cache from their conversion to their use.
constexpr int64_t cpu_staging_elements = int64_t{1} << 19;
// A GPU needs more work in each launch.
constexpr int64_t gpu_staging_elements = int64_t{1} << 23;

int64_t lattice_pitch(const Axis& axis) {
    return axis.window == 1 ? axis.stride : std::gcd(axis.stride, axis.dilation);
}

/// How many displacements apart those on one lattice are.
int64_t interleave(const Axis& axis) {
    return axis.count == 1 ? 1 : lattice_pitch(axis) / std::gcd(lattice_pitch(axis), axis.step);
}

}  // namespace

Axis on_lattice(const Axis& axis) {
    Axis lattice = axis;
    lattice.pitch = lattice_pitch(axis);
    lattice.stride = axis.stride / lattice.pitch;
    lattice.dilation = axis.window == 1 ? 1 : axis.dilation / lattice.pitch;
    lattice.step = axis.count == 1 ? 1 : axis.step * interleave(axis) / lattice.pitch;
    return lattice;
}

RowSplit split_rows(Pass pass, const Geometry& piece, const Recipe& recipe) {
    const Axis& y = piece.y;
    const bool forward = pass == Pass::forward;
    const int64_t subs = forward ? 1 : y.pitch;
    const int64_t rows = ceil_div(forward ? y.output : y.input, subs);
    if (recipe.method == Method::direct || (forward && recipe.method == Method::windowed)) {
        return {.indices = rows};
    }
    return {y.step, std::min(y.step, rows), ceil_div(rows, y.step) + (forward ? y.count - 1 : 0), subs};
}

bool needs_staging(const Spec& spec) {
    return spec.type != DataType::f32 || spec.layout != Layout::nchw;
}

Pieces::Pieces(const Spec& spec, const Recipe& recipe, const TargetInfo& target)
    : pass_(spec.pass),
      recipe_(recipe),
      staged_(needs_staging(spec)),
      staging_elements_(target.backend == Backend::cpu ? cpu_staging_elements : gpu_staging_elements),
      whole_(spec.geometry),
      batch_(std::max<int64_t>(whole_.batch, 1)),
      groups_(whole_.groups),
      y_{.count = whole_.y.count},
      x_{.count = whole_.x.count} {
    if (recipe.method != Method::direct) {
        y_.step = interleave(whole_.y);
        x_.step = interleave(whole_.x);
        y_.count = even_part(ceil_div(y_.count, y_.step), max_rows);
        x_.count = even_part(ceil_div(x_.count, x_.step),
                             std::min(max_displacements / y_.count, max_span / on_lattice(whole_.x).step));
    }
    // The batch and the groups go first: cutting displacements packs the images again for each piece.
    for (const auto& [size, tile] :
         {std::pair(&batch_, 1), std::pair(&groups_, 1), std::pair(&y_.count, recipe.tile_u),
          std::pair(&x_.count, recipe.tile_v)}) {
        while (*size > 1 && !fits()) {
            *size = *size > tile ? round_up(ceil_div(*size, 2), tile) : ceil_div(*size, 2);
        }
    }
}

Geometry Pieces::piece(int64_t batch, int64_t groups, const Range& vertical, const Range& horizontal) const {
    const auto cut = [&](const Axis& whole, const Range& range) {
        Axis axis = recipe_.method == Method::direct ? whole : on_lattice(whole);
        axis.first += range.begin * whole.step;
        axis.count = range.count;
        return axis;
    };
    Geometry piece = whole_;
    piece.batch = batch;
    piece.groups = groups;
    piece.y = cut(whole_.y, vertical);
    piece.x = cut(whole_.x, horizontal);
    return piece;
}

Geometry Pieces::largest() const {
    return piece(batch_, groups_, y_, x_);
}

bool Pieces::single() const {
    return batch_ == whole_.batch && groups_ == whole_.groups && y_.count == whole_.y.count &&
           x_.count == whole_.x.count;
}

bool Pieces::indexable() const {
    const Geometry piece = largest();
    const RowSplit split = split_rows(pass_, piece, recipe_);
    const int64_t rows = split.period * split.indices * split.subs;
    const bool forward = pass_ == Pass::forward;
    const double costs = static_cast<double>(y_.count * x_.count) *
                         static_cast<double>(piece.x.output * (forward ? rows : piece.y.output));
    const double images = static_cast<double>(piece.channels) *
                          static_cast<double>(piece.x.input * (forward ? piece.y.input : rows));
    return static_cast<double>(batch_ * groups_) * std::max(costs, images) <= max_extent;
}

bool Pieces::fits() const {
    if (!indexable()) {
        return false;
    }
    const int64_t image = whole_.channels * whole_.y.input * whole_.x.input;
    const int64_t costs = y_.count * x_.count * whole_.y.output * whole_.x.output;
    const int64_t planes = batch_ * groups_;
    return !staged_ || (planes == 1 ? costs <= std::max(2 * image, staging_elements_)
                                    : planes * std::max(costs, image) <= staging_elements_);
}

}  // namespace saltern::correlation
