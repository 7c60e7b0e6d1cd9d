#include <algorithm>
#include <array>
#include <cmath>

#include "reference/reference.h"

namespace saltern::reference {
namespace {

struct Direction {
    int64_t size = 0;
    int64_t outputs = 0;
    int64_t taps = 1;
    int64_t tap_gap = 1;
    int64_t output_gap = 1;
    int64_t start = 0;
    std::vector<int64_t> shifts = {};

    [[nodiscard]] int64_t shift_count() const { return std::ssize(shifts); }

    void shift_by(int64_t from, int64_t count, int64_t gap) {
        for (int64_t i = 0; i < count; ++i) {
            shifts.push_back(from + i * gap);
        }
    }

    /// Whether that output's window holds this position of a.
    [[nodiscard]] bool covers(int64_t output, int64_t position) const {
        const int64_t distance = position - start - output * output_gap;
        return distance >= 0 && distance % tap_gap == 0 && distance / tap_gap < taps;
    }

    /// The outputs whose windows hold this position of a.
    [[nodiscard]] std::vector<int64_t> outputs_over(int64_t position) const {
        std::vector<int64_t> found;
        const int64_t last = std::min((position - start) / output_gap, outputs - 1);
        const int64_t first = std::max<int64_t>((position - start - (taps - 1) * tap_gap) / output_gap, 0);
        for (int64_t output = first; output <= last; ++output) {
            if (covers(output, position)) {
                found.push_back(output);
            }
        }
        return found;
    }

    /// Returns the positions of a in that output's window. If the window is longer than both images, it keeps
    /// only those at which a or the shifted b has a pixel.
    [[nodiscard]] std::vector<int64_t> window_of(int64_t output, int64_t shift) const {
        std::vector<int64_t> positions;
        if (taps <= 2 * size) {
            for (int64_t tap = 0; tap < taps; ++tap) {
                positions.push_back(start + output * output_gap + tap * tap_gap);
            }
            return positions;
        }
        for (int64_t pixel = 0; pixel < size; ++pixel) {
            positions.push_back(pixel);
            if (pixel - shift < 0 || pixel - shift >= size) {
                positions.push_back(pixel - shift);
            }
        }
        std::erase_if(positions, [&](int64_t position) { return !covers(output, position); });
        return positions;
    }
};

Direction read_direction(const Keys& keys, size_t axis) {
    const auto key = [&](std::string_view name, int64_t fallback) {
        return keys.integer(name, fallback, axis);
    };
    const std::string convention = keys.text("convention", "megengine");
    Direction way{.size = keys.integer("shape", 0, 2 + axis), .taps = key("kernel_size", 1)};
    if (convention == "megengine" || convention == "flownet2") {
        const int64_t d = key("max_displacement", 1);
        const int64_t p = key("pad_size", 0);
        const int64_t q = key("stride2", 1);
        const int64_t r = (way.taps - 1) / 2;
        way.taps = 2 * r + 1;
        way.output_gap = key("stride1", 1);
        way.outputs = (way.size + 2 * p - 2 * (d + r) + way.output_gap - 1) / way.output_gap;
        way.start = convention == "flownet2" ? d - p - r : d - p;
        way.shift_by(-(d / q) * q, 2 * (d / q) + 1, q);
    } else if (convention == "stereo") {
        way.outputs = way.size;
        way.start = -(way.taps - 1) / 2;
        way.shift_by(0, axis == 0 ? 1 : key("disparities", 0), -1);
    } else if (convention == "general") {
        way = {way.size,           key("output", 0), key("window", 1),
               key("dilation", 1), key("stride", 1), key("origin", 0)};
        way.shift_by(key("first", 0), key("count", 1), key("step", 1));
    } else {
        const int64_t patch =
            convention == "mmcv" ? 2 * key("max_displacement", 1) + 1 : key("patch_size", 1);
        way.tap_gap = key("dilation", 1);
        way.output_gap = key("stride", 1);
        way.start = -key("padding", 0);
        way.outputs = (way.size - 2 * way.start - way.tap_gap * (way.taps - 1) - 1) / way.output_gap + 1;
        way.shift_by(-((patch - 1) / 2) * key("dilation_patch", 1), patch, key("dilation_patch", 1));
    }
    return way;
}

/// Where element (n, channel, y, x) of a four-axis tensor lies.
struct Indexer {
    int64_t channels;
    int64_t height;
    int64_t width;
    bool channels_last;

    [[nodiscard]] int64_t at(int64_t n, int64_t c, int64_t y, int64_t x) const {
        return channels_last ? ((n * height + y) * width + x) * channels + c
                             : ((n * channels + c) * height + y) * width + x;
    }

    [[nodiscard]] std::array<int64_t, 4> locate(int64_t index) const {
        const int64_t plane = height * width;
        const int64_t within = index % (channels * plane);
        const int64_t pixel = channels_last ? within / channels : within % plane;
        return {index / (channels * plane), channels_last ? within % channels : within / plane, pixel / width,
                pixel % width};
    }
};

class Correlation {
public:
    Correlation(const Keys& keys, std::span<const HostTensor> inputs)
        : inputs_(inputs),
          down_(read_direction(keys, 0)),
          across_(read_direction(keys, 1)),
          groups_(keys.integer("groups", 1)),
          depth_(keys.integer("shape", 0, 1) / groups_),
          multiply_(keys.text("is_multiply", "true") == "true"),
          image_{groups_ * depth_, down_.size, across_.size, keys.text("layout", "nchw") == "nhwc"},
          volume_{groups_ * down_.shift_count() * across_.shift_count(), down_.outputs, across_.outputs,
                  image_.channels_last},
          scale_(keys.real("scale", 1)),
          activation_(activation_of(keys)) {
        const std::string convention = keys.text("convention", "megengine");
        if (convention == "megengine" || convention == "stereo" || convention == "flownet2") {
            const int64_t side = convention == "flownet2" ? keys.integer("kernel_size", 1) : down_.taps;
            scale_ = 1 / (std::pow(side, 2) * static_cast<double>(depth_));
        }
    }

    [[nodiscard]] Expected cost(int64_t index) const {
        const auto [n, channel, y, x] = volume_.locate(index);
        const int64_t dx = across_.shifts[channel % across_.shift_count()];
        const int64_t dy = down_.shifts[channel / across_.shift_count() % down_.shift_count()];
        const int64_t group = channel / across_.shift_count() / down_.shift_count();
        const std::vector<int64_t> rows = down_.window_of(y, dy);
        const std::vector<int64_t> columns = across_.window_of(x, dx);
        Sum sum;
        for (int64_t c = group * depth_; c < (group + 1) * depth_; ++c) {
            for (const int64_t row : rows) {
                for (const int64_t column : columns) {
                    const double a = pixel(inputs_[0], n, c, row, column);
                    const double b = pixel(inputs_[1], n, c, row + dy, column + dx);
                    sum.add(multiply_ ? a * b : std::abs(a - b));
                }
            }
        }
        return activation_(sum.scaled(scale_), inputs_.size() > 2 ? inputs_[2].get(channel) : 0);
    }

    [[nodiscard]] Expected gradient(int64_t index, bool of_b) const {
        const auto [n, c, y, x] = image_.locate(index);
        int64_t channel = c / depth_ * down_.shift_count() * across_.shift_count();
        Sum sum;
        for (const int64_t dy : down_.shifts) {
            const int64_t row = of_b ? y - dy : y;
            const std::vector<int64_t> rows = down_.outputs_over(row);
            for (const int64_t dx : across_.shifts) {
                const int64_t column = of_b ? x - dx : x;
                const double a = pixel(inputs_[1], n, c, row, column);
                const double b = pixel(inputs_[2], n, c, row + dy, column + dx);
                const double slope = slope_of(a, b, of_b);
                for (const int64_t j : across_.outputs_over(column)) {
                    for (const int64_t i : rows) {
                        sum.add(inputs_[0].get(volume_.at(n, channel, i, j)) * slope);
                    }
                }
                ++channel;
            }
        }
        return sum.scaled(scale_);
    }

private:
    [[nodiscard]] double slope_of(double a, double b, bool of_b) const {
        if (multiply_) {
            return of_b ? a : b;
        }
        return std::isunordered(a, b) ? NAN : (a >= b) != of_b ? 1 : -1;
    }

    [[nodiscard]] double pixel(const HostTensor& image, int64_t n, int64_t c, int64_t y, int64_t x) const {
        return y >= 0 && y < image_.height && x >= 0 && x < image_.width ? image.get(image_.at(n, c, y, x))
                                                                         : 0;
    }

    std::span<const HostTensor> inputs_;
    Direction down_;
    Direction across_;
    int64_t groups_;
    int64_t depth_;
    bool multiply_;
    Indexer image_;
    Indexer volume_;
    double scale_;
    std::function<Expected(Expected, double)> activation_;
};

}  // namespace

Oracle correlation_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    return [correlation = Correlation(Keys(problem), inputs), forward = problem.name() == "correlation",
            of_b = problem.name().ends_with("data2")](size_t /*output*/, int64_t index) {
        return forward ? correlation.cost(index) : correlation.gradient(index, of_b);
    };
}

}  // namespace saltern::reference
