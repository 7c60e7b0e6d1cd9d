#include "runtime/correlation/pieces.h"

namespace saltern::correlation {
namespace {

using namespace detail;

// A worker's packed rows and weights grow with a piece's displacements, so these limit the displacements.
constexpr int64_t max_rows = 45;
constexpr int64_t max_displacements = 2048;
constexpr int64_t max_span = 512;  // Lattice points from the first horizontal displacement to the last.

// Staged tensors of this many elements stay in the last-level cache from their conversion to their use.
constexpr int64_t cpu_staging_elements = int64_t{1} << 19;
// A GPU needs more work in each launch.
constexpr int64_t gpu_staging_elements = int64_t{1} << 23;

/// How many adjacent taps it takes for that many adjacent outputs to meet all the live positions.
int64_t live_taps(const Axis& axis, Metric metric, int64_t outputs) {
    const int64_t span = live_positions(axis, metric).count + (outputs - 1) * axis.stride;
    return std::min(ceil_div(span, axis.dilation), axis.window);
}

/// Returns as much of an axis as one kernel call can take.
Part first_part(const Axis& axis, Metric metric) {
    // A tile's overhang would overflow 32 bits. Taking one output or one displacement at a time removes the
    // stride or the step that causes it.
    if (reach_of(axis) + static_cast<double>(max_overhang * (axis.stride + axis.step)) > max_extent) {
        return {{.count = axis.step > 1 ? 1 : axis.count}, {.count = axis.stride > 1 ? 1 : axis.output}};
    }
    // A window far larger than the image takes a few outputs at a time, since they need few of its taps.
    constexpr int64_t least_span = 32;  // A shorter one would cost more in calls than it saves.
    const int64_t span = std::max(live_positions(axis, metric).count, least_span);
    const int64_t few = std::min(ceil_div(span, axis.stride), axis.output);
    return {{.count = axis.count}, {.count = live_taps(axis, metric, few) < axis.window ? few : axis.output}};
}

}  // namespace

RowSplit split_rows(Pass pass, const Geometry& piece, const Variant& variant) {
    const Axis& y = piece.y;
    const bool forward = pass == Pass::forward;
    const int64_t subs = forward ? 1 : y.pitch;
    const int64_t rows = ceil_div(forward ? y.output : y.input, subs);
    if (variant.method == Method::direct || (forward && variant.method == Method::windowed)) {
        return {.indices = rows};
    }
    return {y.step, std::min(y.step, rows), ceil_div(rows, y.step) + (forward ? y.count - 1 : 0), subs};
}

bool needs_staging(const Spec& spec) {
    return spec.type != DataType::f32 || spec.layout != Layout::nchw || spec.transposed;
}

Pieces::Pieces(const Spec& spec, const Variant& variant, const TargetInfo& target)
    : pass_(spec.pass),
      variant_(variant),
      staged_(needs_staging(spec)),
      staging_elements_(target.backend == Backend::cpu ? cpu_staging_elements : gpu_staging_elements),
      whole_(spec.geometry),
      batch_(std::max<int64_t>(whole_.batch, 1)),
      groups_(whole_.groups),
      y_(first_part(whole_.y, whole_.metric)),
      x_(first_part(whole_.x, whole_.metric)) {
    Range& down = y_.displacements;
    Range& across = x_.displacements;
    if (variant.method != Method::direct) {
        down.step = interleave(whole_.y);
        across.step = interleave(whole_.x);
        down.count = even_part(ceil_div(down.count, down.step), max_rows);
        across.count =
            even_part(ceil_div(across.count, across.step),
                      std::min(max_displacements / down.count, max_span / on_lattice(whole_.x).step));
    }
    // The batch and the groups are cut first, since cutting displacements repacks the images for each piece.
    for (const auto& [size, tile] :
         {std::pair(&batch_, 1), std::pair(&groups_, 1), std::pair(&down.count, variant.tile_u),
          std::pair(&across.count, variant.tile_v)}) {
        while (*size > 1 && !fits()) {
            *size = *size > tile ? round_up(ceil_div(*size, 2), tile) : ceil_div(*size, 2);
        }
    }
}

Geometry Pieces::piece(int64_t batch, int64_t groups, const Part& vertical, const Part& horizontal) const {
    const auto cut = [&](const Axis& whole, const Part& first, const Part& part) {
        const auto& [displacements, outputs] = part;
        Axis axis = variant_.method == Method::direct ? whole : on_lattice(whole);
        axis.first += displacements.begin * whole.step;
        axis.count = displacements.count;
        axis.origin += outputs.begin * whole.stride;
        axis.output = outputs.count;
        axis.stride = first.outputs.count == 1 ? 1 : axis.stride;
        axis.step = first.displacements.count == 1 && variant_.method == Method::direct ? 1 : axis.step;
        // The window is as long in every piece. It skips the taps that are still dead for the last output.
        axis.window = live_taps(whole, whole_.metric, first.outputs.count);
        const int64_t last_start = axis.origin + (outputs.count - 1) * whole.stride;
        const int64_t dead =
            -floor_div(last_start - live_positions(whole, whole_.metric).begin, whole.dilation);
        axis.origin += std::clamp<int64_t>(dead, 0, whole.window - axis.window) * whole.dilation;
        return axis;
    };
    Geometry piece = whole_;
    piece.batch = batch;
    piece.groups = groups;
    piece.y = cut(whole_.y, y_, vertical);
    piece.x = cut(whole_.x, x_, horizontal);
    return piece;
}

Geometry Pieces::largest() const {
    return piece(batch_, groups_, y_, x_);
}

std::array<Cut, 2> Pieces::image_cuts() const {
    return {{{whole_.batch, batch_}, {whole_.groups, groups_}}};
}

std::array<Cut, 4> Pieces::cost_cuts() const {
    return {{{whole_.y.output, y_.outputs.count},
             {whole_.y.count, y_.displacements.count, y_.displacements.step},
             {whole_.x.output, x_.outputs.count},
             {whole_.x.count, x_.displacements.count, x_.displacements.step}}};
}

bool Pieces::single() const {
    return batch_ == whole_.batch && groups_ == whole_.groups && y_.displacements.count == whole_.y.count &&
           x_.displacements.count == whole_.x.count && all_outputs();
}

bool Pieces::all_outputs() const {
    return y_.outputs.count == whole_.y.output && x_.outputs.count == whole_.x.output;
}

bool Pieces::indexable() const {
    const Geometry piece = largest();
    const RowSplit split = split_rows(pass_, piece, variant_);
    const int64_t rows = split.period * split.indices * split.subs;
    const bool forward = pass_ == Pass::forward;
    const double costs = static_cast<double>(piece.y.count * piece.x.count) *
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
    const int64_t costs =
        y_.displacements.count * x_.displacements.count * y_.outputs.count * x_.outputs.count;
    const int64_t planes = batch_ * groups_;
    return !staged_ || (planes == 1 ? costs <= std::max(2 * image, staging_elements_)
                                    : planes * std::max(costs, image) <= staging_elements_);
}

PieceConstants constants_of(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const Pieces pieces(spec, variant, target);
    const Geometry piece = pieces.largest();
    return {piece, split_rows(spec.pass, piece, variant), pieces.single(), pieces.all_outputs()};
}

}  // namespace saltern::correlation
