#pragma once

// What the references of the operators that sample share.

#include <cmath>

#include "reference/reference.h"

namespace saltern::reference {

/// A tensor [n, c, y, x] in either layout.
class Image {
public:
    Image(const HostTensor& tensor, const Keys& keys)
        : tensor_(tensor), channels_last_(keys.text("layout", "nchw") == "nhwc") {}

    [[nodiscard]] int64_t channels() const { return tensor_.shape()[channels_last_ ? 3 : 1]; }
    [[nodiscard]] int64_t height() const { return tensor_.shape()[channels_last_ ? 1 : 2]; }
    [[nodiscard]] int64_t width() const { return tensor_.shape()[channels_last_ ? 2 : 3]; }

    [[nodiscard]] int64_t index(int64_t n, int64_t c, int64_t y, int64_t x) const {
        return channels_last_ ? ((n * height() + y) * width() + x) * channels() + c
                              : ((n * channels() + c) * height() + y) * width() + x;
    }

    /// Zero outside the image.
    [[nodiscard]] double operator()(int64_t n, int64_t c, int64_t y, int64_t x) const {
        return y >= 0 && y < height() && x >= 0 && x < width() ? tensor_.get(index(n, c, y, x)) : 0;
    }

    struct Place {
        int64_t n, c, y, x;
    };

    /// Takes a flat index apart, for a tensor like this one but with that many channels.
    [[nodiscard]] Place place(int64_t index, int64_t its_channels) const {
        const int64_t pixels = height() * width();
        const int64_t pixel = (channels_last_ ? index / its_channels : index) % pixels;
        return {index / its_channels / pixels, (channels_last_ ? index : index / pixels) % its_channels,
                pixel / width(), pixel % width()};
    }

private:
    const HostTensor& tensor_;
    bool channels_last_;
};

/// The two pixels around a position on one axis. One that is not finite lies outside every image, and a NaN's
/// weights are NaN.
struct Between {
    explicit Between(double position)
        : low(std::abs(position) < far ? static_cast<int64_t>(std::floor(position))
                                       : static_cast<int64_t>(far)),
          fraction(std::isinf(position) ? 0 : position - std::floor(position)) {}

    [[nodiscard]] double weight(int64_t step) const { return step == 0 ? 1 - fraction : fraction; }

    static constexpr double far = 0x1p40;
    int64_t low;
    double fraction;
};

/// Adds a term that has bilinear weights. Rounding moves a weight by the same amount however small it is.
inline void add_weighted(Sum& sum, double weights, double value) {
    sum.add(weights * value);
    sum.allow(2 * f32_rounding * value);
}

}  // namespace saltern::reference
