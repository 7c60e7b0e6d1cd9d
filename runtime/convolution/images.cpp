#include "runtime/convolution/images.h"

namespace saltern::convolution {

using namespace detail;

namespace {

/// The source's channels are `outer` runs, which the target has interleaved.
void copy_interleaved(const Toolbox& tools, const ConstView& source, const View& target, int64_t outer) {
    const int last = source.shape.rank() - 1;
    tools.copy(move_axis(split_axis(source, last, outer), last, last + 1),
               split_axis(target, last, source.shape[last] / outer));
}

int64_t channels_of(const ConstView& image) {
    return image.shape[image.shape.rank() - 1];
}

}  // namespace

bool regroups(const Setting& setting, const ConstView& image) {
    return setting.recipe.method == Method::depthwise && channels_of(image) > setting.spec.groups;
}

void copy_in(const Toolbox& tools, const Setting& setting, const ConstView& image, const View& seen) {
    regroups(setting, image) ? copy_interleaved(tools, image, seen, setting.spec.groups)
                             : tools.copy(image, seen);
}

void copy_out(const Toolbox& tools, const Setting& setting, const ConstView& seen, const View& image) {
    regroups(setting, image) ? copy_interleaved(tools, seen, image, channels_of(image) / setting.spec.groups)
                             : tools.copy(seen, image);
}

Dims shape_of(const Box& box, int64_t channels) {
    return {box[0].count, box[1].count, box[2].count, box[3].count, channels};
}

Padded::Padded(const Toolbox& tools, const Box& box, const Dims& image, int64_t channels, int64_t vector)
    : memory_(tools.run(), {shape_of(box, channels).elements() + vector}),
      whole_(reshaped(memory_.view(), shape_of(box, channels))),
      inside_(whole_) {
    for (int axis = 0; axis < 4; ++axis) {
        const auto [begin, count, step] = box[axis];
        const int64_t first = std::clamp<int64_t>(-begin, 0, count);
        const int64_t end = std::clamp(image[axis] - begin, first, count);
        tools.zero(slice(inside_, axis, {0, first}));
        tools.zero(slice(inside_, axis, {end, count - end}));
        inside_ = slice(inside_, axis, {first, end - first});
        inside_box_[axis] = {begin + first, end - first};
    }
}

Window::Window(const Toolbox& tools, const Setting& setting, const ConstView& image, const Box& box)
    : view_(crop(image, box)) {
    const auto within = [&](int axis) {
        return box[axis].begin >= 0 && box[axis].begin + box[axis].count <= image.shape[axis];
    };
    const bool overreads =
        setting.recipe.method == Method::depthwise && image.shape[4] % setting.route.width != 0;
    if (overreads || regroups(setting, image) || !within(1) || !within(2) || !within(3) ||
        !kernel_can_take(view_)) {
        const Padded& copy = copy_.emplace(tools, box, image.shape, image.shape[4], setting.route.width);
        copy_in(tools, setting, crop(image, copy.inside_box()), copy.inside());
        view_ = copy.whole();
    }
}

}  // namespace saltern::convolution
