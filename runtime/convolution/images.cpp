#include "runtime/convolution/images.h"

namespace saltern::convolution {

using namespace detail;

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
    if (overreads || !within(1) || !within(2) || !within(3) || !kernel_can_take(view_)) {
        const Padded& copy = copy_.emplace(tools, box, image.shape, image.shape[4], setting.route.width);
        tools.copy(crop(image, copy.inside_box()), copy.inside());
        view_ = copy.whole();
    }
}

}  // namespace saltern::convolution
