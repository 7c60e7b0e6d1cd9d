#include "runtime/vol2col/launcher.h"

#include <numeric>
#include <utility>

#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"
#include "runtime/core/scratch.h"
#include "runtime/core/staging.h"
#include "runtime/vol2col/lattice.h"

namespace saltern::vol2col {
namespace {

using namespace detail;

/// Casts const away, since both operators use one `Piece` type. Neither writes its inputs.
View without_const(const ConstView& view) {
    return {
        const_cast<void*>(view.data), view.type, view.shape, view.strides, view.backend, view.byte_offset};
}

using Geometry = BasicGeometry<int64_t>;

Geometry geometry_of(const Axis& axis) {
    const int64_t common = std::gcd(axis.stride, axis.dilation);
    return {.extent = axis.extent,
            .stride = axis.stride,
            .dilation = axis.dilation,
            .origin = axis.range.begin * axis.stride - axis.pad,
            .kernel = axis.kernel,
            .outputs = axis.outputs,
            .pad = axis.pad,
            .common = common,
            .inverse = inverse_modulo(axis.dilation / common, axis.stride / common)};
}

bool fits_32_bits(const ConstView& col) {
    return indexable(col) && std::ranges::max(col.shape) <= max_col_extent;
}

/// Returns the size of the strips for the two-step route, or zero if that does not pay. Short rows waste most
/// of a vector and of a cache line. With the taps along x taken apart first, a plane of col is one long run
/// of a strip, which pays if each strip serves several taps along y and z.
int64_t strips_of(const Spec& spec, bool on_cpu) {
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
        // These conditions ensure that each phase has taps, a stride apart.
        possible &= axis.dilation == 1 ? axis.stride <= std::min(axis.kernel, axis.extent)
                                       : axis.stride == 1 && !spec.average;
        // Once y is joined with x, a position along it counts elements and must still fit 32 bits.
        possible &= axis.outputs * axis.stride + axis.kernel * axis.dilation < max_extent / long_row;
    }
    const bool pays = on_cpu && x.range.count < long_row && 2 * strips * phases <= columns;
    return possible && pays && strips <= most ? static_cast<int64_t>(strips) : 0;
}

}  // namespace

Launcher::Launcher(const Setup<Variant>& setup)
    : spec_(setup.spec),
      variant_(setup.variant),
      row_(setup.row),
      threads_(setup.threads),
      budget_(setup.on_cpu() ? threads_ * (int64_t{1} << 17) : int64_t{1} << 25),
      channel_strips_(strips_of(spec_, setup.on_cpu())) {
    for (const Axis& axis : spec_.axes) {
        channel_lattice_ *= static_cast<double>(axis.phases() * axis.cells());
    }
}

std::string Launcher::objection() const {
    if (channel_lattice_ >= max_cells) {
        return "one channel of the volume, rounded up to whole strides, is past the limit of 2^30 - 1 "
               "elements";
    }
    return {};
}

size_t Launcher::scratch_bytes() const {
    const auto lattice = static_cast<double>(spec_.shape[0] * spec_.shape[1]) * channel_lattice_;
    const double piece = std::min(lattice, std::max(channel_lattice_, static_cast<double>(budget_)));
    const bool copies = spec_.layout != Layout::nchw || lattice > max_extent ||
                        std::ranges::any_of(spec_.axes, [](const Axis& axis) { return axis.phases() > 1; });
    const int64_t cache = variant_.cache_kb * int64_t{1024};
    const int64_t sums = cache + 8 * spec_.axes[2].cells() + 4096;
    const int64_t strips = std::max(channel_strips_, cache);
    const int64_t elements = threads_ * (sums + strips) + (copies ? 2 * static_cast<int64_t>(piece) : 0);
    return elements * size_of(arithmetic_for(spec_.type)) + Staging::overhead_bytes;
}

void Launcher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    const View source = without_const(inputs[0]);
    const View volume = as_volume(spec_, spec_.backward ? outputs[0] : source);
    Piece piece{.col = as_columns(spec_, spec_.backward ? source : outputs[0]),
                .volume = volume,
                .start = spec_.accumulate ? as_volume(spec_, without_const(inputs[1])) : volume,
                .geometry = {},
                .accumulate = spec_.accumulate};
    std::ranges::transform(spec_.axes, piece.geometry.begin(), geometry_of);
    by_channels(run, piece);
}

void Launcher::by_channels(Run& run, const Piece& piece) const {
    const Dims& shape = piece.volume.shape;
    const bool start_apart = piece.accumulate && !same_elements(piece.start, piece.volume);
    const bool copies = Lattice::needs_copy(spec_, piece.volume) || Lattice::needs_copy(spec_, piece.start);
    const bool too_large = (copies && static_cast<double>(shape[0] * shape[1]) * channel_lattice_ >
                                          static_cast<double>(budget_)) ||
                           (!(kernel_can_take(piece.col, spec_.type) && fits_32_bits(piece.col)) &&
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
        start.emplace(run, row_, spec_, piece.start).read();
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
    if (fits_32_bits(piece.col) || shape.elements() <= budget_) {
        const bool whole = shape[2] * shape[3] * shape[6] ==
                           spec_.axes[0].kernel * spec_.axes[1].kernel * spec_.axes[1].range.count;
        const bool planes =
            kernel_can_take(piece.col, spec_.type) && is_contiguous(piece.col, 7) && shape[7] > 1;
        const bool in_strips = channel_strips_ != 0 && whole && planes;
        in_strips ? by_long_rows(run, piece) : call(run, piece);
        return;
    }
    const int axis = outermost_long_axis(shape);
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
    const int64_t channels = even_part(volume[1], variant_.cache_kb * int64_t{1024} / channel_strips_);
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
    // A task takes whole rows of the result, then whole planes, then those of several taps or phases.
    const Dims& result = (spec_.backward ? piece.volume : piece.col).shape;
    int64_t room = variant_.cache_kb * int64_t{256} / round_up(result[7], 16);
    const auto share_of = [&](int axis) {
        return even_part(result[axis], std::exchange(room, room / result[axis]));
    };
    const Task<int64_t> task = {.y = share_of(6), .z = share_of(5), .i = share_of(4), .j = share_of(3)};

    Staging staging(run, row_, {spec_.type});
    if (spec_.backward) {
        call_kernel(run, row_, col2vol_kernel,
                    {.geometry = piece.geometry,
                     .task = task,
                     .accumulate = piece.accumulate,
                     .average = spec_.average && piece.geometry[2].pitch == 1,
                     .col = staging.read(piece.col),
                     .start = piece.start,
                     .lattice = piece.volume});
    } else if (row_.backend != Backend::cpu) {
        Extents<int64_t> extents;
        std::ranges::transform(piece.col.shape, extents.begin(), divisor_of);
        call_kernel(run, row_, planes_kernel,
                    {.geometry = piece.geometry,
                     .extents = extents,
                     .lattice = strided<kernel_rank>(ConstView(piece.volume)),
                     .col = strided<kernel_rank>(staging.write(piece.col))});
    } else {
        call_kernel(run, row_, vol2col_kernel,
                    {.geometry = piece.geometry,
                     .task = task,
                     .lattice = piece.volume,
                     .col = staging.write(piece.col)});
    }
    staging.write_back();
}

}  // namespace saltern::vol2col
