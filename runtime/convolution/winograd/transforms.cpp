#include "runtime/convolution/winograd/transforms.h"

#include "runtime/convolution/images.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

/// The samples of a sequence that lie within an axis, and how many come before them.
struct Samples {
    Samples(const Range& sequence, int64_t extent) {
        const auto [begin, count, step] = sequence;
        const int64_t to_the_edge = step > 0 ? -begin : begin - (extent - 1);
        before = ceil_div(std::max<int64_t>(to_the_edge, 0), std::abs(step));
        const int64_t first = begin + before * step;
        const int64_t room = step > 0 ? extent - first : first + 1;
        inside = {first, room > 0 && before < far_away ? ceil_div(room, std::abs(step)) : 0, step};
    }

    int64_t before;
    Range inside;
};

constexpr int64_t line = 16;

}  // namespace

int64_t odd_lines(int64_t elements) {
    return (ceil_div(elements, line) | 1) * line;
}

Dims tile_strides(const Dims& shape) {
    Dims padded = shape;
    padded[5] = round_up(shape[5], line);
    Dims strides = dense_strides(padded);
    strides[0] = odd_lines(strides[0]);
    return strides;
}

int64_t tiles_elements(const Dims& shape) {
    return shape[0] * tile_strides(shape)[0];
}

double point_elements(const Dims& shape) {
    auto elements = static_cast<double>(round_up(shape[5], line));
    for (int axis = 1; axis < 5; ++axis) {
        elements *= static_cast<double>(shape[axis]);
    }
    return elements + line;
}

View tiles_at(View start, const Dims& shape) {
    start.shape = shape;
    start.strides = tile_strides(shape);
    return start;
}

Transforms::Transforms(const Setup<Variant>& setup, const TileShape& shape, int main_axis)
    : row_(setup.row),
      shape_(&shape),
      main_axis_(main_axis),
      least_channels_(setup.on_cpu() ? setup.target->lanes : 1),
      slots_(setup.spec.stage == WinogradStage::whole ? transform_slots(setup.variant, *setup.target, shape)
                                                      : lone_transform) {}

template <typename Pointer>
BasicView<Pointer> Transforms::main_axis_as_x(const BasicView<Pointer>& image) const {
    return widened(swap_axes(image, 1 + main_axis_, 3), least_channels_);
}

template <typename Pointer>
BasicView<Pointer> Transforms::as_patches(const BasicView<Pointer>& tiles) const {
    const BasicView<Pointer> by_points =
        with_axis(main_axis_as_x(without_axis(tiles, 0)), 4, tiles.shape[0], tiles.strides[0]);
    return split_axis(by_points, 4, shape_->across().points());
}

int Transforms::kernel_axis(int axis) const {
    return 2 - (axis == main_axis_ ? 2 : axis == 2 ? main_axis_ : axis);
}

void Transforms::expand(Run& run, KernelSlot<InputArguments> kernel, ConstView image, const Sampling& from,
                        int step, const View& tiles) const {
    PerAxis<int64_t> first{};
    for (int axis = 0; axis < 3; ++axis) {
        const Samples samples(from.at(axis), image.shape[1 + axis]);
        // Patches that lie wholly outside the image get a pixel that they do not reach.
        const bool misses = samples.inside.count == 0;
        image = slice(image, 1 + axis, misses ? Range{0, 1} : samples.inside);
        first.at(kernel_axis(axis)) = misses ? -far_away : -samples.before;
    }
    call_kernel(run, row_, kernel,
                {.first = first,
                 .step = PerAxis<int64_t>{step, shape_->axes == 2 ? step : 1, 1},
                 .image = main_axis_as_x(image),
                 .tiles = as_patches(tiles)});
}

void Transforms::input(Run& run, const ConstView& image, const Sampling& from, int outputs,
                       const View& tiles) const {
    expand(run, slots_.input, image, from, outputs, tiles);
}

void Transforms::filter(Run& run, const ConstView& taps, const Sampling& from, const View& tiles) const {
    expand(run, slots_.filter, taps, from, shape_->along.taps, tiles);
}

void Transforms::output(Run& run, const ConstView& tiles, const Sampling& to, const View& target,
                        const std::optional<ConstView>& addend, const PostOps& post_ops) const {
    PerAxis<int64_t> first{};
    PerAxis<int64_t> extent{};
    for (int axis = 0; axis < 3; ++axis) {
        const Samples samples(to.at(axis), target.shape[1 + axis]);
        if (samples.inside.count == 0) {
            return;
        }
        first.at(kernel_axis(axis)) = -samples.before;
        extent.at(kernel_axis(axis)) = samples.inside.count;
    }
    const auto in_patches = [&](auto image) {
        for (int axis = 0; axis < 3; ++axis) {
            image = slice(image, 1 + axis, {to.at(axis).begin, tiles.shape[2 + axis], to.at(axis).step});
        }
        image = main_axis_as_x(image);
        image = with_axis(with_axis(image, 4, shape_->across().outputs, image.strides[2]), 5,
                          shape_->along.outputs, image.strides[3]);
        image.strides[2] *= image.shape[4];
        image.strides[3] *= image.shape[5];
        return image;
    };
    call_kernel(run, row_, slots_.output,
                {.first = first,
                 .extent = extent,
                 .post_ops = post_ops.arguments(tiles),
                 .products = as_patches(tiles),
                 .addend = in_patches(addend.value_or(target)),
                 .patches = in_patches(target)});
}

}  // namespace saltern::convolution::winograd
