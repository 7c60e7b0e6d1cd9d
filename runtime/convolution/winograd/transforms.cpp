#include "runtime/convolution/winograd/transforms.h"

#include "runtime/contract/view_algebra.h"
#include "runtime/core/copy.h"
#include "runtime/core/kernel_call.h"
#include "runtime/core/staging.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;
using TileBox = std::array<Range, 3>;

constexpr int64_t line = 16;  // The elements in a cache line.

/// The stride is an odd number of cache lines, so that a tile's points fall into different cache sets.
int64_t point_stride(int64_t tiles, int64_t channels) {
    return (tiles * ceil_div(channels, line) | 1) * line;
}

/// [N, y, x, C]
template <typename Pointer>
BasicView<Pointer> channels_last(const BasicView<Pointer>& view, Layout layout) {
    return layout == Layout::nchw ? move_axis(view, 1, 3) : view;
}

/// A box's part of the domain, as [N, y, x, i, j, C].
template <typename Pointer>
BasicView<Pointer> as_tiles(BasicView<Pointer> domain, int tile, int64_t first, const TileBox& box) {
    domain = move_axis(slice(domain, 1, {first, box[0].count * box[1].count * box[2].count}), 1, 0);
    return split_axis(split_axis(split_axis(domain, 1, alpha_of(tile)), 0, box[0].count), 1, box[1].count);
}

/// Whether a kernel cannot take the image as it is, or needs more channels than it has.
bool needs_room(const Staging& staging, const ConstView& image, int64_t channels) {
    return !staging.ready(image) || channels != image.shape[3];
}

/// Room for an image with that many channels, whose pixels start on cache lines.
View room_for(Staging& staging, const Dims& image, int64_t channels) {
    return slice(staging.scratch({image[0], image[1], image[2], round_up(channels, line)}), 3, {0, channels});
}

}  // namespace

Domain::Domain(Run& run, int tile, int64_t tiles, int64_t channels)
    : memory_(run, {elements(tile, tiles, channels)}), view_(memory_.view()) {
    view_.shape = {points_of(tile), tiles, channels};
    view_.strides = {point_stride(tiles, channels), round_up(channels, line), 1};
}

int64_t Domain::elements(int tile, int64_t tiles, int64_t channels) {
    return points_of(tile) * point_stride(tiles, channels);
}

Transforms::Transforms(const Setup<Variant>& setup, int tile)
    : spec_(setup.spec),
      row_(setup.row),
      tile_(tile),
      grid_(spec_.grid(tile)),
      least_channels_(setup.on_cpu() ? setup.target->lanes : 1),
      slots_(spec_.stage == WinogradStage::whole ? transform_slots(setup.variant, tile) : lone_transform) {}

void Transforms::copy(Run& run, const ConstView& source, const View& target) const {
    copy_tensor(run, row_, source, target);
}

template <typename Visit>
void Transforms::for_each_box(const Range& tiles, Visit visit) const {
    const Dims steps = dense_strides(grid_);
    for (int64_t done = 0; done < tiles.count;) {
        const int64_t first = tiles.begin + done;
        int axis = 0;
        while (first % steps[axis] != 0 || tiles.count - done < steps[axis]) {
            ++axis;
        }
        TileBox box;
        for (int each = 0; each < 3; ++each) {
            box[each] = {first / steps[each] % grid_[each], each > axis ? grid_[each] : 1};
        }
        box[axis].count = std::min((tiles.count - done) / steps[axis], grid_[axis] - box[axis].begin);
        visit(box, done);
        done += box[axis].count * steps[axis];
    }
}

void Transforms::input(Run& run, const ConstView& x, const Range& tiles, const View& domain) const {
    for_each_box(tiles, [&](const TileBox& box, int64_t first) {
        ConstView window = slice(channels_last(x, spec_.layout), 0, box[0]);
        std::array<int64_t, 3> first_pixel{};
        for (const int axis : {1, 2}) {
            const int64_t extent = window.shape[axis];
            const int64_t length = box[axis].count * tile_ + 2;
            const int64_t origin =
                std::clamp(box[axis].begin * tile_ - spec_.axes[axis].pad, -length, extent);
            // Tiles that lie wholly in the padding get a pixel that they do not use.
            const int64_t begin = std::clamp<int64_t>(origin, 0, extent - 1);
            window = slice(window, axis, {begin, std::clamp(origin + length, begin + 1, extent) - begin});
            first_pixel.at(axis) = origin - begin;
        }
        Staging staging(run, row_);
        if (needs_room(staging, window, domain.shape[2])) {
            const View room = room_for(staging, window.shape, domain.shape[2]);
            copy(run, window, slice(room, 3, {0, window.shape[3]}));
            window = room;
        }
        call_kernel(run, row_, slots_.input,
                    {.top = first_pixel[1],
                     .left = first_pixel[2],
                     .image = window,
                     .tiles = as_tiles(domain, tile_, first, box)});
    });
}

void Transforms::filter(Run& run, const ConstView& taps, const View& points) const {
    call_kernel(run, row_, slots_.filter, {.taps = taps, .points = split_axis(points, 0, alpha_of(tile_))});
}

void Transforms::output(Run& run, const ConstView& domain, const ConstView& vectors, const Range& tiles,
                        const View& y) const {
    for_each_box(tiles, [&](const TileBox& box, int64_t first) {
        View target = slice(channels_last(y, spec_.layout), 0, box[0]);
        for (const int axis : {1, 2}) {
            const int64_t begin = box[axis].begin * tile_;
            target =
                slice(target, axis, {begin, std::min(box[axis].count * tile_, target.shape[axis] - begin)});
        }
        Staging staging(run, row_);
        const bool staged = needs_room(staging, target, domain.shape[2]);
        const View image = staged ? room_for(staging, target.shape, domain.shape[2]) : target;
        call_kernel(run, row_, slots_.output,
                    {.has_bias = spec_.bias,
                     .activation = arguments_of(spec_.activation),
                     .vectors = vectors,
                     .products = as_tiles(domain, tile_, first, box),
                     .image = image});
        if (staged) {
            copy(run, slice(image, 3, {0, target.shape[3]}), target);
        }
    });
}

void Transforms::gather_vectors(Run& run, std::span<const ConstView> optional_inputs,
                                const View& vectors) const {
    const auto fill = [&](const ConstView& values, int64_t row) {
        copy(run, with_axis(values, 0, 1, 0), slice(slice(vectors, 0, {row, 1}), 1, {0, values.shape[0]}));
    };
    if (spec_.bias) {
        fill(optional_inputs.front(), 0);
    }
    if (spec_.activation.kind == Activation::Kind::prelu) {
        fill(optional_inputs.back(), 1);
    }
}

}  // namespace saltern::convolution::winograd
