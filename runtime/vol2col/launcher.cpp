#include "runtime/vol2col/launcher.h"

#include <utility>

#include "runtime/core/kernel_call.h"
#include "runtime/core/scratch.h"
#include "runtime/core/view_algebra.h"
#include "runtime/repack/staging.h"
#include "runtime/vol2col/lattice.h"

namespace saltern::vol2col {
namespace {

using namespace detail;

/// The two operators share their pieces, and neither writes its inputs.
View unprotected(const ConstView& view) {
    return {
        const_cast<void*>(view.data), view.type, view.shape, view.strides, view.backend, view.byte_offset};
}

template <typename Visit>
void for_each_half(int64_t extent, Visit visit) {
    for_each_range(extent, ceil_div(extent, 2), 1, visit);
}

bool within_reach(const ConstView& col) {
    return indexable(col) && std::ranges::max(col.shape) <= max_col_extent;
}

/// Short rows waste most of a vector, and of a cache line. With the taps along x taken apart first, a plane
/// of col is one long run of such a strip. That pays if each strip serves several taps along y and z.
int64_t strips_of(const Spec& spec, const Recipe& recipe, Backend backend) {
    constexpr int64_t long_row = 96;
    constexpr double most = 1 << 19;
    const auto& [z, y, x] = spec.axes;
    auto strips = static_cast<double>(x.kernel * x.range.count);
    double columns = strips;
    // Sums must not be rounded to 16 bits between the steps.
    bool possible = !spec.backward || size_of(spec.type) > 2;
    double phases = 1;
    for (const Axis& axis : {z, y}) {
        strips *= static_cast<double>(axis.cells());
        phases *= static_cast<double>(axis.phases());
        columns *= static_cast<double>(axis.kernel * axis.range.count);
        // Each phase then has taps, a stride apart.
        possible &= axis.dilation == 1 ? axis.stride <= std::min(axis.kernel, axis.extent)
                                       : axis.stride == 1 && !spec.average;
        // A position along y then counts a row's elements.
        possible &= axis.outputs * axis.stride + axis.kernel * axis.dilation < max_extent / long_row;
    }
    const bool pays = backend == Backend::cpu && !recipe.direct && x.range.count < long_row &&
                      2 * strips * phases <= columns;
    return possible && pays && strips <= most ? static_cast<int64_t>(strips) : 0;
}

}  // namespace

Launcher::Launcher(Spec spec, const Implementation& row, int threads)
    : spec_(std::move(spec)),
      row_(row),
      recipe_(parse_recipe(row.recipe)),
      threads_(threads),
      budget_(row.backend == Backend::cpu && !recipe_.direct ? threads * (int64_t{1} << 17)
                                                             : int64_t{1} << 25),
      channel_strips_(strips_of(spec_, recipe_, row.backend)) {
    for (const Axis& axis : spec_.axes) {
        channel_lattice_ *= static_cast<double>(axis.phases() * axis.cells());
    }
}

std::string Launcher::objection() const {
    if (channel_lattice_ >= max_cells) {
        return "one channel of the volume, rounded up to whole strides, is past the limit of 2^30 - 1 "
               "elements";
    }
    // Its tiles may compute an element twice, so it cannot add in place.
    return recipe_.direct && spec_.col_shape().elements() > max_col_extent
               ? "the kernel cannot take a channel's columns in pieces"
               : "";
}

size_t Launcher::scratch_bytes() const {
    const auto lattice = static_cast<double>(spec_.shape[0] * spec_.shape[1]) * channel_lattice_;
    const double piece = std::min(lattice, std::max(channel_lattice_, static_cast<double>(budget_)));
    // An autoscheduler may store any stage whole, rounded up to its tiles.
    const double stages =
        recipe_.direct
            ? 4 * (lattice + static_cast<double>(spec_.col_shape().elements())) + threads_ * double{1 << 19}
            : threads_ * (recipe_.cache_kb * 1024.0 + 8 * static_cast<double>(spec_.axes[2].cells()) + 4096);
    const bool copies = spec_.layout != Layout::nchw || recipe_.direct || lattice > max_extent ||
                        std::ranges::any_of(spec_.axes, [](const Axis& axis) { return axis.phases() > 1; });
    return static_cast<size_t>(
               stages +
               threads_ * static_cast<double>(std::max(channel_strips_, recipe_.cache_kb * int64_t{1024})) +
               (copies ? 2 * piece : 0)) *
               std::max(size_of(spec_.type), sizeof(float)) +
           Staging::overhead_bytes;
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
    Piece piece{spec_.backward ? source : outputs[0],
                volume,
                spec_.accumulate ? as_volume(unprotected(inputs[1])) : volume,
                {},
                spec_.accumulate};
    for (int rank = spec_.rank(); rank < 3; ++rank) {
        piece.col = with_axis(with_axis(piece.col, 2 + rank, 1, 0), 2, 1, 0);
    }
    std::ranges::transform(spec_.axes, piece.geometry.begin(), geometry_of);
    by_channels(run, piece);
}

void Launcher::by_channels(Run& run, const Piece& piece) const {
    const Dims& shape = piece.volume.shape;
    const bool start_apart =
        piece.accumulate && (recipe_.direct || !same_elements(piece.start, piece.volume));
    const bool copies = Lattice::needs_copy(spec_, piece.volume) || Lattice::needs_copy(spec_, piece.start);
    const bool too_large = (copies && static_cast<double>(shape[0] * shape[1]) * channel_lattice_ >
                                          static_cast<double>(budget_)) ||
                           (!(kernel_can_take(piece.col, spec_.type) && within_reach(piece.col)) &&
                            piece.col.shape.elements() > budget_);
    if (too_large && shape[0] * shape[1] > 1) {
        const int axis = shape[0] > 1 ? 0 : 1;
        for_each_half(shape[axis], [&](const Range& half) {
            by_channels(run, {slice(piece.col, axis, half), slice(piece.volume, axis, half),
                              slice(piece.start, axis, half), piece.geometry, piece.accumulate});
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
    by_columns(run, {piece.col, volume.view(), start ? start->view() : volume.view(), piece.geometry,
                     piece.accumulate});
    if (spec_.backward) {
        volume.write_back();
    }
}

void Launcher::by_columns(Run& run, const Piece& piece) const {
    const Dims& shape = piece.col.shape;
    if (within_reach(piece.col) || shape.elements() <= budget_) {
        const bool whole = shape[2] * shape[3] * shape[6] ==
                           spec_.axes[0].kernel * spec_.axes[1].kernel * spec_.axes[1].range.count;
        const bool planes = kernel_can_take(piece.col, spec_.type) && runs_on(piece.col, 7) && shape[7] > 1;
        const bool in_strips = channel_strips_ != 0 && whole && planes;
        in_strips ? by_long_rows(run, piece) : call(run, piece);
        return;
    }
    const auto axis = static_cast<int>(
        std::ranges::find_if(shape, [](int64_t extent) { return extent > 1; }) - shape.begin());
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

void Launcher::by_long_rows(Run& run, const Piece& piece) const {
    const Dims& volume = piece.volume.shape;
    const int64_t channels = even_part(volume[1], recipe_.cache_kb * int64_t{1024} / channel_strips_);
    const int64_t groups = ceil_div(volume[1], channels);
    const int64_t count = volume[0] * groups * volume[2] * volume[3];
    run.for_each(count, count >= int64_t{4} * threads_, [&](int64_t index) {
        const int64_t first = index / volume[3] / volume[2] % groups * channels;
        Piece part = piece;
        for (View* view : {&part.col, &part.volume, &part.start}) {
            *view = slice(slice(*view, 0, {index / (count / volume[0]), 1}), 1,
                          {first, std::min(channels, volume[1] - first)});
        }
        through_strips(run, part, {index / volume[3] % volume[2], index % volume[3]});
    });
}

void Launcher::through_strips(Run& run, Piece across, const std::array<int64_t, 2>& phases) const {
    // One step has the taps along x, and takes z and y as they are. In the other, y with its rows acts as x,
    // z as y, and the taps along x as an axis that is only copied.
    Piece down{across.col, {}, {}, {geometry_of({.extent = across.col.shape[4]})}, false};
    for (int axis = 0; axis < 2; ++axis) {
        const int64_t phase = phases.at(axis);
        Geometry& kept = across.geometry.at(axis);
        kept.extent -= phase;
        kept.pad += phase;
        const int64_t ahead = phase - std::exchange(kept.origin, 0);
        const int64_t first = ahead - floor_div(ahead, kept.stride) * kept.stride;
        down.col =
            slice(down.col, 2 + axis, {first, ceil_div(kept.kernel - first, kept.stride), kept.stride});
        down.geometry.at(1 + axis) = geometry_of({.extent = ceil_div(kept.extent, kept.stride),
                                                  .dilation = std::exchange(kept.dilation, 1),
                                                  .pad = (ahead - first) / kept.stride});
        across.volume = slice(across.volume, 2 + axis, {phase, 1});
        across.start = slice(across.start, 2 + axis, {phase, 1});
    }
    Dims shape = across.volume.shape;
    shape[4] = down.col.shape[4];
    shape[7] = down.geometry[2].pitch = down.col.shape[7];
    const Scratch strips(run, shape, spec_.type);
    across.col = strips.view();
    down.col = with_axis(joined(down.col, 7), 2, 1, 0);
    down.volume = down.start = with_axis(joined(strips.view(), 7), 2, 1, 0);
    call(run, spec_.backward ? down : across);
    call(run, spec_.backward ? across : down);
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
        call.integer(piece.accumulate ? 1 : 0).integer(spec_.average && piece.geometry[2].pitch == 1 ? 1 : 0);
        call.tensor(staging.read(piece.col)).tensor(piece.start).tensor(piece.volume)(row_.kernels[0]);
    } else {
        const View col = staging.write(piece.col);
        call.tensor(piece.volume).tensor(col)(row_.kernels[0]);
        staging.write_back(col, piece.col);
    }
}

}  // namespace saltern::vol2col
