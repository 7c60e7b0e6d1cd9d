#pragma once

// The host's side of the kernels in contract.h, whose comment gives each tensor's axes.

#include "runtime/contract/view_algebra.h"
#include "runtime/core/run.h"
#include "runtime/sampling/contract.h"

namespace saltern::sampling {

/// The most elements that a kernel is given. Its threads and tiles may count a little past a tensor's end.
inline constexpr int64_t most_indexed = detail::max_extent / 4;

/// Calls a row's kernels for windows of one size.
class Windows {
public:
    Windows(const Implementation& row, Slots slots, const Size<int64_t>& size)
        : row_(row), slots_(slots), size_(size) {}

    [[nodiscard]] const Size<int64_t>& size() const { return size_; }

    /// The shape of an image with its border.
    [[nodiscard]] Dims bordered(Dims image) const;

    /// A bordered image without its border.
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> interior(BasicView<Pointer> image) const {
        image = detail::slice(image, 2, {size_.height, image.shape[2] - 2 * size_.height});
        return detail::slice(image, 3, {size_.width, image.shape[3] - 2 * size_.width});
    }

    /// The shapes that go with windows on the axes [n, group, y, x].
    [[nodiscard]] static Dims origins_shape(const Dims& windows);
    [[nodiscard]] Dims cells_shape(const Dims& windows) const;

    void fill(detail::Run& run, const View& dense, float value) const;

    void blend(detail::Run& run, const ConstView& origins, const ConstView& cells, const ConstView& image,
               const View& values, bool adds = false) const;
    void compare(detail::Run& run, const ConstView& origins, const ConstView& values, const ConstView& image,
                 const View& cells) const;
    /// Adds to the image, in an order that depends on nothing but the tensors' shapes.
    void spread(detail::Run& run, const ConstView& origins, const ConstView& cells, const ConstView& values,
                const View& image) const;

    [[nodiscard]] static Dims bounds_shape(const Dims& origins, const Size<int64_t>& block);
    void bound(detail::Run& run, const ConstView& origins, const Size<int64_t>& block,
               const View& bounds) const;

private:
    Implementation row_;
    Slots slots_;
    Size<int64_t> size_;
};

}  // namespace saltern::sampling
