#pragma once

// Kernels see every image as f32 [N, z, y, x, C] with dense channels. A sweep never tests for its edges.

#include <optional>

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/kernels.h"
#include "runtime/convolution/pieces.h"
#include "runtime/core/scratch.h"

namespace saltern::convolution {

template <typename Pointer>
BasicView<Pointer> as_image(const Spec& spec, BasicView<Pointer> view) {
    return detail::move_axis(detail::channels_first(view, spec.layout), 1, 4);
}

template <typename Pointer>
BasicView<Pointer> crop(BasicView<Pointer> image, const Box& box) {
    for (int axis = 0; axis < 4; ++axis) {
        image = detail::slice(image, axis, box[axis]);
    }
    return image;
}

/// Whether the channels must be reordered. A depthwise kernel's vectors run over groups, so if groups have
/// several channels, it needs them as [channel, group].
bool regroups(const SweepSetup& setup, const ConstView& image);

/// These copy an image's channels into the order that kernels see, and back.
void copy_in(const Kernels& kernels, const ConstView& image, const View& seen);
void copy_out(const Kernels& kernels, const ConstView& seen, const View& image);

Dims shape_of(const Box& box, int64_t channels);

/// Kernels whose lanes are an image's channels take at least a vector of them. Any beyond the image's own are
/// whatever follows in memory, and give results that nothing uses.
template <typename Pointer>
BasicView<Pointer> widened(BasicView<Pointer> view, int64_t least_channels) {
    const int last = view.shape.rank() - 1;
    view.shape[last] = std::max(view.shape[last], least_channels);
    view.strides[last] = 1;
    return view;
}

/// A box of an image, which may reach past its edges, as scratch with zeros there.
class PaddedWindow {
public:
    /// The caller fills in `inside`. There is room to load a whole vector from any element.
    PaddedWindow(const Kernels& kernels, const Box& box, const Dims& image, int64_t channels, int64_t vector);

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

/// A box of an image to read, after any input activation: the image itself if possible, and otherwise a copy.
class ImageWindow {
public:
    /// If `overreads`, a kernel will load up to a vector past a pixel's channels.
    ImageWindow(const Kernels& kernels, const ConstView& image, const Box& box, bool overreads = false);

    [[nodiscard]] const ConstView& view() const { return view_; }

private:
    std::optional<PaddedWindow> copy_;
    ConstView view_;
};

}  // namespace saltern::convolution
