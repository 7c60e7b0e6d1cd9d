#pragma once

// How tensors lie in scratch for the kernels on windows: channels last on a CPU, and first on a GPU.

#include "runtime/contract/view_algebra.h"
#include "runtime/core/staging.h"

namespace saltern::sampling {

/// A row of that many floats, padded if rows would otherwise share a few sets of the cache.
constexpr int64_t pitch_for(int64_t length) {
    constexpr int64_t line = 16;
    return length % (8 * line) == 0 ? length + line : length;
}

class Arrangement {
public:
    explicit Arrangement(Backend backend) : channels_innermost_(backend == Backend::cpu) {}

    /// The dense shape to allocate for a tensor on the axes [n, group, y, x, c].
    [[nodiscard]] Dims room_for(const Dims& shape) const {
        return channels_innermost_ ? Dims{shape[0], shape[1], shape[2], shape[3], pitch_for(shape[4])}
                                   : Dims{shape[0], shape[1], shape[4], shape[2], shape[3]};
    }

    /// That tensor, from the room's first element on.
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> in(const BasicView<Pointer>& room, const Dims& shape) const {
        const BasicView<Pointer> whole = detail::reshaped(room, room_for(shape));
        return channels_innermost_ ? detail::slice(whole, 4, {0, shape[4]}) : detail::move_axis(whole, 2, 4);
    }

    /// These take an image [n, c, y, x], and give it or its stand-in as [n, y, x, c].
    ConstView read(detail::Staging& staging, const ConstView& image) const {
        return channels_innermost_ ? staging.read(channels_last(image)) : channels_last(staging.read(image));
    }
    View write(detail::Staging& staging, const View& image) const {
        return channels_innermost_ ? staging.write(channels_last(image))
                                   : channels_last(staging.write(image));
    }

    template <typename Pointer>
    static BasicView<Pointer> channels_last(const BasicView<Pointer>& image) {
        return detail::move_axis(image, 1, 3);
    }

private:
    bool channels_innermost_;
};

}  // namespace saltern::sampling
