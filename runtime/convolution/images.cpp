#include "runtime/convolution/images.h"

namespace saltern::convolution {

using namespace detail;

namespace {

/// Copies channels that lie in `outer` consecutive runs into a target that interleaves those runs.
void copy_interleaved(const Kernels& kernels, const ConstView& source, const View& target, int64_t outer) {
    const int last = source.shape.rank() - 1;
    kernels.copy(move_axis(split_axis(source, last, outer), last, last + 1),
                 split_axis(target, last, source.shape[last] / outer));
}

int64_t channels_of(const ConstView& image) {
    return image.shape[image.shape.rank() - 1];
}

}  // namespace

bool regroups(const SweepSetup& setup, const ConstView& image) {
    return setup.sweeps_groups() && channels_of(image) > setup.spec.groups;
}

void copy_in(const Kernels& kernels, const ConstView& image, const View& seen) {
    const SweepSetup& setup = kernels.setup();
    regroups(setup, image) ? copy_interleaved(kernels, image, seen, setup.spec.groups)
                           : kernels.copy(image, seen);
}

void copy_out(const Kernels& kernels, const ConstView& seen, const View& image) {
    const SweepSetup& setup = kernels.setup();
    regroups(setup, image) ? copy_interleaved(kernels, seen, image, channels_of(image) / setup.spec.groups)
                           : kernels.copy(seen, image);
}

Dims shape_of(const Box& box, int64_t channels) {
    return {box[0].count, box[1].count, box[2].count, box[3].count, channels};
}

PaddedWindow::PaddedWindow(const Kernels& kernels, const Box& box, const Dims& image, int64_t channels,
                           int64_t vector)
    : memory_(kernels.run(), {shape_of(box, channels).elements() + vector}),
      whole_(reshaped(memory_.view(), shape_of(box, channels))),
      inside_(whole_) {
    for (int axis = 0; axis < 4; ++axis) {
        const auto [begin, count, step] = box[axis];
        const int64_t first = std::clamp<int64_t>(-begin, 0, count);
        const int64_t end = std::clamp(image[axis] - begin, first, count);
        kernels.zero(slice(inside_, axis, {0, first}));
        kernels.zero(slice(inside_, axis, {end, count - end}));
        inside_ = slice(inside_, axis, {first, end - first});
        inside_box_[axis] = {begin + first, end - first};
    }
}

ImageWindow::ImageWindow(const Kernels& kernels, const ConstView& image, const Box& box, bool overreads)
    : view_(crop(image, box)) {
    const SweepSetup& setup = kernels.setup();
    const auto within = [&](int axis) {
        return box[axis].begin >= 0 && box[axis].begin + box[axis].count <= image.shape[axis];
    };
    overreads |= setup.sweeps_groups() && image.shape[4] % setup.gemm.width != 0;
    const bool activates = setup.spec.input_activation.kind != Activation::Kind::none;
    const bool as_it_is = !regroups(setup, image) && kernel_can_take(view_);
    if (as_it_is && !overreads && !activates && within(1) && within(2) && within(3)) {
        return;
    }
    const PaddedWindow& copy = copy_.emplace(kernels, box, image.shape, image.shape[4], setup.gemm.width);
    const ConstView inside = crop(image, copy.inside_box());
    if (!activates || !as_it_is) {
        copy_in(kernels, inside, copy.inside());
    }
    if (activates) {
        kernels.activate(as_it_is ? inside : copy.inside(), copy.inside());
    }
    view_ = copy.whole();
}

}  // namespace saltern::convolution
