#include "runtime/correlation/blocking.h"

#include <numeric>

#include "runtime/correlation/pieces.h"

namespace saltern::correlation {
namespace {

using namespace detail;

constexpr double allowance_bytes = 2 << 20;

// Window sums start afresh in each block, so it should be several windows high.
constexpr int64_t windowed_rows = 32;

// Waking a second thread costs about as much as this many multiply-adds.
constexpr double work_per_thread = 1e5;

/// Counts a packed stage's elements. Its rows are padded to an odd number of cache lines.
double volume(int64_t width, int64_t height, int64_t depth) {
    return static_cast<double>((ceil_div(width, 16) | 1) * 16) * static_cast<double>(height) *
           static_cast<double>(depth);
}

/// The lattice points under that many adjacent windows.
int64_t input_span(const Axis& axis, int64_t outputs) {
    return (outputs - 1) * axis.stride + (axis.window - 1) * axis.dilation + 1;
}

}  // namespace

Blocking::Blocking(Pass pass, const Geometry& piece, const Variant& variant, int lanes, int threads)
    : pass_(pass), piece_(piece), variant_(variant), tile_width_(int64_t{lanes} * variant.tile_x) {
    const bool forward = pass == Pass::forward;
    const RowSplit split = split_rows(pass, piece, variant);
    const int64_t all_columns =
        ceil_div(forward ? piece.x.output : ceil_div(piece.x.input, piece.x.pitch), tile_width_);
    const int64_t all_rows = ceil_div(split.indices, forward ? 1 : variant.tile_u);

    const bool rows_cost_scratch = forward && variant.method != Method::direct && variant.tile_u == 1;
    rows_ = rows_cost_scratch ? even_part(all_rows, windowed_rows) : all_rows;
    columns_ = all_columns;
    // A shorter block would mostly recompute its neighbours' costs, which is worse than leaving the cache.
    const int64_t least_rows = 2 * (piece.y.window - 1) / piece.y.stride;
    const auto can_lower = [&] {
        return rows_cost_scratch && rows_ > 1 && (rows_ > least_rows || !within_budget());
    };
    while (footprint() + reread() > 1024.0 * variant.cache_kb && (columns_ > 1 || can_lower())) {
        const bool narrow = columns_ > 1 && (columns_ * tile_width_ > 8 * rows_ || !can_lower());
        int64_t& size = narrow ? columns_ : rows_;
        size = even_part(narrow ? all_columns : all_rows, size * 7 / 8);
    }

    const double work =
        static_cast<double>(piece.image_elements()) * static_cast<double>(piece.y.count * piece.x.count);
    const auto useful = static_cast<int64_t>(std::clamp<double>(work / work_per_thread, 1, threads));
    const int64_t others = piece.batch * piece.groups * split.phases * ceil_div(all_columns, columns_);
    const int64_t strips = ceil_div(all_rows, rows_);
    if (others * strips < 8 * useful) {
        rows_ = ceil_div(all_rows, round_up(strips, useful / std::gcd(others, useful)));
    }
}

double Blocking::footprint() const {
    const auto& [batch, groups, channels, y, x, scale, metric] = piece_;
    const int64_t width = columns_ * tile_width_;
    double floats = volume(tile_width_ * variant_.tile_u * variant_.tile_v * variant_.tile_c * x.pitch, 4, 1);
    if (variant_.method == Method::direct) {
        return floats * sizeof(float);
    }
    if (pass_ != Pass::forward) {
        const int64_t band = y.count + variant_.tile_u - 1;
        const int64_t depth = round_up(channels, variant_.tile_c);
        floats += volume(width + (x.count - 1) * x.step, band, depth);
        const bool whole_rows = variant_.method == Method::banded && variant_.tile_u == 1;
        floats += whole_rows ? volume(width, band, x.count)
                             : volume(tile_width_ * variant_.tile_u * x.count, band, 1);
        floats += volume(2 * tile_width_ + (x.window - 1) * x.dilation, 1, 1);
    } else if (variant_.method == Method::banded) {
        const bool sliding = variant_.tile_u > 1;
        floats += volume(width, sliding ? round_up(y.count, variant_.tile_u) : rows_, channels);
        floats +=
            volume(width + (round_up(x.count, variant_.tile_v) - 1) * x.step, sliding ? 1 : rows_, channels);
    } else {
        const int64_t span = round_up(input_span(x, width), tile_width_);
        const int64_t height = input_span(y, rows_);
        floats += volume(span, height, channels + variant_.tile_v) + volume(span, 8, 1);
        floats += volume(span + (round_up(x.count, variant_.tile_v) - 1) * x.step, height, channels);
    }
    return floats * sizeof(float);
}

double Blocking::reread() const {
    const bool windows_of_grad = pass_ != Pass::forward && variant_.method == Method::windowed;
    return windows_of_grad
               ? volume(columns_ * tile_width_, piece_.y.window - 1, piece_.y.count * piece_.x.count) *
                     sizeof(float)
               : 0;
}

bool Blocking::within_budget() const {
    return footprint() <=
           allowance_bytes + 2.0 * sizeof(float) * static_cast<double>(piece_.image_elements());
}

}  // namespace saltern::correlation
