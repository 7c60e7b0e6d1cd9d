#pragma once

// Kernels see every image as f32 [N, z, y, x, C] with dense channels, and never test for its edges.

#include <optional>

#include "runtime/convolution/pieces.h"
#include "runtime/convolution/toolbox.h"
#include "runtime/core/scratch.h"
#include "runtime/core/view_algebra.h"

namespace saltern::convolution {

template <typename Pointer>
BasicView<Pointer> as_image(const Spec& spec, BasicView<Pointer> view) {
    view = spec.layout == Layout::nchw ? detail::move_axis(view, 1, view.shape.rank() - 1) : view;
    while (view.shape.rank() < 5) {
        view = detail::with_axis(view, 1, 1, 0);
    }
    return view;
}

template <typename Pointer>
BasicView<Pointer> crop(BasicView<Pointer> image, const Box& box) {
    for (int axis = 0; axis < 4; ++axis) {
        image = detail::slice(image, axis, box[axis]);
    }
    return image;
}

/// A depthwise kernel's vectors run over groups. If those have several channels, it sees an image's as
/// [channel, group], and not in their own order.
bool regroups(const Setting& setting, const ConstView& image);

/// Copy an image's channels into the order that kernels see, and back.
void copy_in(const Toolbox& tools, const Setting& setting, const ConstView& image, const View& seen);
void copy_out(const Toolbox& tools, const Setting& setting, const ConstView& seen, const View& image);

Dims shape_of(const Box& box, int64_t channels);

/// A box of an image, which may reach past its edges, as scratch with zeros there.
class Padded {
public:
    /// For `inside` to be filled in. A vector may be loaded from any element.
    Padded(const Toolbox& tools, const Box& box, const Dims& image, int64_t channels, int64_t vector);

    [[nodiscard]] const View& whole() const { return whole_; }
    [[nodiscard]] const View& inside() const { return inside_; }

    /// Where `inside` lies in the image.
    [[nodiscard]] const Box& inside_box() const { return inside_box_; }

private:
    detail::Scratch memory_;
    View whole_;
    View inside_;
    Box inside_box_;
};

/// A box of an image to read: the image itself if possible, and otherwise a copy.
class Window {
public:
    Window(const Toolbox& tools, const Setting& setting, const ConstView& image, const Box& box);

    [[nodiscard]] const ConstView& view() const { return view_; }

private:
    std::optional<Padded> copy_;
    ConstView view_;
};

}  // namespace saltern::convolution
