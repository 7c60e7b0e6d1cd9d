#include "runtime/vol2col/launcher.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/view_algebra.h"
#include "runtime/repack/staging.h"
#include "runtime/vol2col/lattice.h"

namespace saltern::vol2col {
namespace {

using namespace detail;

/// The two operators share their pieces, and neither writes its inputs.
View unprotected(const ConstView& view) {
    return {const_cast<void*>(view.data), view.type, view.shape, view.strides, view.backend, view.byte_offset};
}

template <typename Visit>
void for_each_half(int64_t extent, Visit visit) {
    for_each_range(extent, ceil_div(extent, 2), 1, visit);
}

}  // namespace

Launcher::Launcher(Spec spec, const Implementation& row, int threads)
    : spec_(std::move(spec)), row_(row), recipe_(parse_recipe(row.recipe)), threads_(threads),
      budget_(row.backend == Backend::cpu && !recipe_.direct ? threads * (int64_t{1} << 17) : int64_t{1} << 25) {
    for (const Axis& axis : spec_.axes) {
        channel_lattice_ *= static_cast<double>(axis.phases() * axis.cells());
    }
}

std::string Launcher::objection() const {
    if (channel_lattice_ > max_extent / 2) {
        return concat("one channel of the volume, rounded up to whole strides, is more than the ", max_extent / 2, " elements that it can index");
    }
    // Its tiles may compute an element twice, so it cannot add in place.
    return recipe_.direct && spec_.col_shape().elements() > max_extent / 2 ? "it cannot take a channel's columns in pieces" : "";
}

size_t Launcher::scratch_bytes() const {
    const auto lattice = static_cast<double>(spec_.shape[0] * spec_.shape[1]) * channel_lattice_;
    const double piece = std::min(lattice, std::max(channel_lattice_, static_cast<double>(budget_)));
    // An autoscheduler may store any stage whole, rounded up to its tiles.
    const double stages = recipe_.direct ? 4 * (lattice + static_cast<double>(spec_.col_shape().elements())) + threads_ * double{1 << 19}
                                         : threads_ * (recipe_.cache_kb * 1024.0 + 8 * static_cast<double>(spec_.axes[2].cells()) + 4096);
    const bool copies = spec_.layout != Layout::nchw || recipe_.direct || lattice > max_extent ||
                        std::ranges::any_of(spec_.axes, [](const Axis& axis) { return axis.phases() > 1; });
    return static_cast<size_t>(stages + (copies ? 2 * piece : 0)) * std::max(size_of(spec_.type), sizeof(float)) + Staging::overhead_bytes;
}

void Launcher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    const auto as_volume = [&](View view) {
        view = spec_.layout == Layout::nhwc ? move_axis(view, view.shape.rank() - 1, 1) : view;
        while (view.shape.rank() < 5) {
            view = with_axis(view, 2, 1, 0);
        }
        return view;
    };
    const View source = unprotected(inputs[0]);
    const View volume = as_volume(spec_.backward ? outputs[0] : source);
    Piece piece{spec_.backward ? source : outputs[0], volume, spec_.accumulate ? as_volume(unprotected(inputs[1])) : volume, {}, spec_.accumulate};
    for (int rank = spec_.rank(); rank < 3; ++rank) {
        piece.col = with_axis(with_axis(piece.col, 2 + rank, 1, 0), 2, 1, 0);
    }
    std::ranges::transform(spec_.axes, piece.geometry.begin(), geometry_of);
    by_channels(run, piece);
}

void Launcher::by_channels(Run& run, const Piece& piece) const {
    const Dims& shape = piece.volume.shape;
    const bool start_apart = piece.accumulate && (recipe_.direct || !same_elements(piece.start, piece.volume));
    const bool copies = Lattice::needs_copy(spec_, piece.volume) || Lattice::needs_copy(spec_, piece.start);
    const bool too_large = (copies && static_cast<double>(shape[0] * shape[1]) * channel_lattice_ > static_cast<double>(budget_)) ||
                           (!kernel_can_take(piece.col, spec_.type) && piece.col.shape.elements() > budget_);
    if (too_large && shape[0] * shape[1] > 1) {
        const int axis = shape[0] > 1 ? 0 : 1;
        for_each_half(shape[axis], [&](const Range& half) {
            by_channels(run, {slice(piece.col, axis, half), slice(piece.volume, axis, half), slice(piece.start, axis, half), piece.geometry, piece.accumulate});
        });
        return;
    }
    const Lattice volume(run, row_, spec_, piece.volume);
    std::optional<Lattice> start;
    if (start_apart) {
        start.emplace(run, row_, spec_, piece.start, recipe_.direct).read();
    } else if (piece.accumulate || !spec_.backward) {
        volume.read();
    }
    by_columns(run, {piece.col, volume.view(), start ? start->view() : volume.view(), piece.geometry, piece.accumulate});
    if (spec_.backward) {
        volume.write_back();
    }
}

void Launcher::by_columns(Run& run, const Piece& piece) const {
    const Dims& shape = piece.col.shape;
    if (indexable(piece.col) || shape.elements() <= budget_) {
        call(run, piece);
        return;
    }
    const auto axis = static_cast<int>(std::ranges::find_if(shape, [](int64_t extent) { return extent > 1; }) - shape.begin());
    for_each_half(shape[axis], [&](const Range& half) {
        Piece part = piece;
        part.col = slice(piece.col, axis, half);
        Geometry& geometry = part.geometry.at((axis - 2) % 3);
        geometry.origin += half.begin * (axis < 5 ? geometry.dilation : geometry.stride);
        if (half.begin > 0) {
            part.start = piece.volume;
            part.accumulate = true;
        }
        by_columns(run, part);
    });
}

void Launcher::call(Run& run, const Piece& piece) const {
    KernelCall call(run);
    for (Geometry geometry : piece.geometry) {
        geometry.for_each_field([&](int64_t value, const char* /*name*/) { call.integer(value); });
    }
    // A task takes whole rows of the result, then whole planes, then those of several taps or phases.
    const Dims& result = (spec_.backward ? piece.volume : piece.col).shape;
    int64_t room = recipe_.cache_kb * int64_t{256} / round_up(result[7], 16);
    for (const int axis : {6, 5, 4, 3}) {
        call.integer(even_part(result[axis], room));
        room /= result[axis];
    }

    Staging staging(run, *row_.repack, spec_.type);
    if (spec_.backward) {
        call.integer(piece.accumulate ? 1 : 0).integer(spec_.average ? 1 : 0);
        call.tensor(staging.read(piece.col)).tensor(piece.start).tensor(piece.volume)(row_.kernels[0]);
    } else {
        const View col = staging.write(piece.col);
        call.tensor(piece.volume).tensor(col)(row_.kernels[0]);
        staging.write_back(col, piece.col);
    }
}

}  // namespace saltern::vol2col
