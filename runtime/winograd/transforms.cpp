#include "runtime/winograd/transforms.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/view_algebra.h"
#include "runtime/repack/repack.h"

namespace saltern::winograd {
namespace {

using namespace detail;
using Box = std::array<Range, 3>;

constexpr int64_t line = 16;  // Of the cache, in elements.

/// An odd number of lines, so that a tile's points fall into different sets of the cache.
int64_t point_stride(int64_t tiles, int64_t channels) {
    return (tiles * ceil_div(channels, line) | 1) * line;
}

/// [N, y, x, C]
template <typename Pointer>
BasicView<Pointer> as_image(const BasicView<Pointer>& view, Layout layout) {
    return layout == Layout::nchw ? move_axis(view, 1, 3) : view;
}

/// A box's part of the domain, as [N, y, x, i, j, C].
template <typename Pointer>
BasicView<Pointer> as_tiles(BasicView<Pointer> domain, int tile, int64_t first, const Box& box) {
    domain = move_axis(slice(domain, 1, {first, box[0].count * box[1].count * box[2].count}), 1, 0);
    return split_axis(split_axis(split_axis(domain, 1, alpha_of(tile)), 0, box[0].count), 1, box[1].count);
}

/// An image as a kernel can take it: itself, or room for a copy.
class StandIn {
public:
    StandIn(Run& run, const ConstView& image, int64_t channels) {
        if (!kernel_can_take(image) || channels != image.shape[3]) {
            const Dims& shape = image.shape;
            whole_ = slice(
                memory_.emplace(run, Dims{shape[0], shape[1], shape[2], round_up(channels, line)}).view(), 3,
                {0, channels});
            used_ = slice(whole_, 3, {0, shape[3]});
        }
    }

    explicit operator bool() const { return memory_.has_value(); }
    [[nodiscard]] const View& whole() const { return whole_; }
    [[nodiscard]] const View& used() const { return used_; }

private:
    std::optional<Scratch> memory_;
    View whole_;
    View used_;
};

}  // namespace

Domain::Domain(Run& run, int tile, int64_t tiles, int64_t channels)
    : memory_(run, {elements(tile, tiles, channels)}), view_(memory_.view()) {
    view_.shape = {points_of(tile), tiles, channels};
    view_.strides = {point_stride(tiles, channels), round_up(channels, line), 1};
}

int64_t Domain::elements(int tile, int64_t tiles, int64_t channels) {
    return points_of(tile) * point_stride(tiles, channels);
}

Transforms::Transforms(Spec spec, const Implementation& row, int tile)
    : spec_(std::move(spec)),
      row_(row),
      tile_(tile),
      grid_(spec_.grid(tile)),
      least_channels_(row.backend == Backend::cpu ? find_target(row.target).lanes : 1) {
    if (spec_.stage == Stage::whole) {
        const Recipe recipe = parse_recipe(row.recipe);
        first_kernel_ = first_transform + transforms.size() * (std::ranges::find(recipe.tiles(), tile) -
                                                               recipe.tiles().begin());
    }
}

Kernel Transforms::kernel(Stage stage) const {
    return row_.kernels[spec_.stage == Stage::whole
                            ? first_kernel_ + (std::ranges::find(transforms, stage) - transforms.begin())
                            : 0];
}

void Transforms::copy(Run& run, const ConstView& source, const View& target) const {
    copy_tensor(run, *row_.repack, source, target);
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
        Box box;
        for (int each = 0; each < 3; ++each) {
            box[each] = {first / steps[each] % grid_[each], each > axis ? grid_[each] : 1};
        }
        box[axis].count = std::min((tiles.count - done) / steps[axis], grid_[axis] - box[axis].begin);
        visit(box, done);
        done += box[axis].count * steps[axis];
    }
}

void Transforms::input(Run& run, const ConstView& x, const Range& tiles, const View& domain) const {
    for_each_box(tiles, [&](const Box& box, int64_t first) {
        ConstView window = slice(as_image(x, spec_.layer.layout), 0, box[0]);
        KernelCall call(run);
        for (const int axis : {1, 2}) {
            const int64_t extent = window.shape[axis];
            const int64_t length = box[axis].count * tile_ + 2;
            const int64_t origin =
                std::clamp(box[axis].begin * tile_ - spec_.layer.axes[axis].pad, -length, extent);
            // Tiles that lie wholly in the padding get a pixel that they do not use.
            const int64_t begin = std::clamp<int64_t>(origin, 0, extent - 1);
            window = slice(window, axis, {begin, std::clamp(origin + length, begin + 1, extent) - begin});
            call.integer(origin - begin);
        }
        const StandIn staged(run, window, domain.shape[2]);
        if (staged) {
            copy(run, window, staged.used());
        }
        call.tensor(staged ? staged.whole() : window)
            .tensor(as_tiles(domain, tile_, first, box))(kernel(Stage::input));
    });
}

void Transforms::filter(Run& run, const ConstView& taps, const View& points) const {
    KernelCall(run).tensor(taps).tensor(split_axis(points, 0, alpha_of(tile_)))(kernel(Stage::filter));
}

void Transforms::output(Run& run, const ConstView& domain, const ConstView& vectors, const Range& tiles,
                        const View& y) const {
    for_each_box(tiles, [&](const Box& box, int64_t first) {
        View target = slice(as_image(y, spec_.layer.layout), 0, box[0]);
        for (const int axis : {1, 2}) {
            const int64_t begin = box[axis].begin * tile_;
            target =
                slice(target, axis, {begin, std::min(box[axis].count * tile_, target.shape[axis] - begin)});
        }
        const StandIn staged(run, target, domain.shape[2]);
        KernelCall call(run);
        call.integer(spec_.layer.bias ? 1 : 0).activation(spec_.layer.activation).tensor(vectors);
        call.tensor(as_tiles(domain, tile_, first, box))
            .tensor(staged ? staged.whole() : target)(kernel(Stage::output));
        if (staged) {
            copy(run, staged.used(), target);
        }
    });
}

void Transforms::gather_vectors(Run& run, std::span<const ConstView> optional_inputs,
                                const View& vectors) const {
    const auto fill = [&](const ConstView& values, int64_t row) {
        copy(run, with_axis(values, 0, 1, 0), slice(slice(vectors, 0, {row, 1}), 1, {0, values.shape[0]}));
    };
    if (spec_.layer.bias) {
        fill(optional_inputs.front(), 0);
    }
    if (spec_.layer.activation.kind == Activation::Kind::prelu) {
        fill(optional_inputs.back(), 1);
    }
}

}  // namespace saltern::winograd
