// Deconvolution, convolution and their gradients: each sums over the pairs of pixels that a tap joins.

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "reference/reference.h"

namespace saltern::reference {
namespace {

/// Pixel `x` of the forward's input meets pixel `y` of its output through a tap.
struct Link {
    int64_t x;
    int64_t y;
    int64_t tap;

    Link operator+(const Link& other) const { return {x + other.x, y + other.y, tap + other.tap}; }
    Link operator*(const Link& other) const { return {x * other.x, y * other.y, tap * other.tap}; }
};

struct Line {
    int64_t input = 1;
    int64_t output = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t before = 0;
};

Line read_line(const Keys& keys, bool transposed, size_t axis) {
    Line line{.input = keys.integer("shape", 1, axis + 2),
              .kernel = keys.integer("kernel", 1, axis),
              .stride = keys.integer("stride", 1, axis),
              .dilation = keys.integer("dilation", 1, axis)};
    const int64_t both = keys.integer("padding", 0, axis);
    line.before = keys.integer("pad_begin", both, axis);
    const int64_t padding = line.before + keys.integer("pad_end", both, axis);
    const int64_t span = (line.kernel - 1) * line.dilation + 1;
    const std::string auto_pad = keys.text("auto_pad", "notset");
    const bool same = auto_pad.starts_with("same");
    const int64_t asked = keys.integer("output_shape", same ? line.input * line.stride : 0, axis);

    int64_t total = 0;
    if (transposed) {
        const int64_t whole = (line.input - 1) * line.stride + span + keys.integer("output_padding", 0, axis);
        line.output = asked > 0 ? asked : whole - padding;
        total = std::max<int64_t>(whole - line.output, 0);
    } else {
        line.output = (same ? line.input - 1 : line.input + padding - span) / line.stride + 1;
        total = std::max<int64_t>((line.output - 1) * line.stride + span - line.input, 0);
    }
    if (asked > 0) {
        line.before = auto_pad == "same_upper" ? total / 2 : (total + 1) / 2;
    }
    return line;
}

Expected at_least(Expected expected, double tolerance) {
    expected.tolerance = std::max(expected.tolerance, tolerance);
    return expected;
}

class Convolution {
public:
    Convolution(const Problem& problem, std::span<const HostTensor> inputs)
        : inputs_(inputs), transposed_(problem.name().starts_with("de")) {
        const Keys keys(problem);
        const int rank = inputs[0].shape().rank() - 2;
        for (int axis = 0; axis < rank; ++axis) {
            lines_.at(axis) = read_line(keys, transposed_, axis);
        }
        batch_ = keys.integer("shape", 1, 0);
        groups_ = keys.integer("groups", 1);
        x_ = {keys.integer("shape", 1, 1), pixels(&Line::input), keys.text("layout", "nchw") == "nhwc"};
        y_ = {keys.integer("out_channels", 1), pixels(&Line::output), x_.channels_last};
        inputs_first_ = transposed_ && keys.text("weights_layout", "torch") == "torch";
        bias_ = keys.text("bias", "false") == "true";
        scale_ = static_cast<float>(keys.real("scale", 1));
        sum_ = static_cast<float>(keys.real("sum", 0));
        prelu_ = keys.text("activation", "none") == "prelu";
        sum_comes_last_ = keys.text("sum_after_activation", "false") == "true";
        activation_ = activation_of(keys);
        if (keys.text("input_activation", "none") != "none") {
            input_activation_ = activation_of(keys, "input_");
        }
    }

    /// The forward's result before its post-ops.
    [[nodiscard]] Sum convolved(int64_t index) const {
        const auto [n, out, pixel] = y_.locate(index);
        Sum sum;
        for_each_link(&Link::y, pixel, [&](const Link& link) {
            for (int64_t i = 0; i < ins(); ++i) {
                const int64_t in = out / outs() * ins() + i;
                const double factor = scale_ * inputs_[1].get(weight(in, out, link.tap));
                Expected x = {inputs_[0].get(x_.index(n, in, link.x))};
                if (input_activation_) {
                    x = input_activation_(x, 0);
                    sum.allow(factor * x.tolerance);
                }
                sum.add(factor * x.value);
            }
        });
        return sum;
    }

    [[nodiscard]] Expected forward(int64_t index, double further_error) const {
        const int64_t out = y_.locate(index)[1];
        Sum sum = convolved(index);
        sum.add(bias_ ? scale_ * inputs_[2].get(out) : 0);
        const double addend = sum_ != 0 ? sum_ * inputs_[bias_ ? 3 : 2].get(index) : 0;
        sum.add(sum_comes_last_ ? 0 : addend);
        Expected result =
            activation_(at_least(sum.scaled(1), further_error), prelu_ ? inputs_.back().get(out) : 0);
        if (sum_comes_last_) {
            result.tolerance += 2 * f32_rounding * (std::abs(result.value) + std::abs(addend));
            result.value += addend;
        }
        return result;
    }

    [[nodiscard]] Expected data_gradient(int64_t index) const {
        const auto [n, in, pixel] = x_.locate(index);
        Sum sum;
        for_each_link(&Link::x, pixel, [&](const Link& link) {
            for (int64_t i = 0; i < outs(); ++i) {
                const int64_t out = in / ins() * outs() + i;
                sum.add(inputs_[0].get(y_.index(n, out, link.y)) * inputs_[1].get(weight(in, out, link.tap)));
            }
        });
        return sum.scaled(scale_);
    }

    [[nodiscard]] Expected weights_gradient(int64_t index) const {
        const int64_t taps = pixels(&Line::kernel);
        const int64_t pair = index / taps % (ins() * outs());
        const int64_t group = index / taps / (ins() * outs());
        const int64_t in = group * ins() + (inputs_first_ ? pair / outs() : pair % ins());
        const int64_t out = group * outs() + (inputs_first_ ? pair % outs() : pair / ins());
        Sum sum;
        for_each_link(&Link::tap, index % taps, [&](const Link& link) {
            for (int64_t n = 0; n < batch_; ++n) {
                sum.add(inputs_[0].get(y_.index(n, out, link.y)) * inputs_[1].get(x_.index(n, in, link.x)));
            }
        });
        return sum.scaled(scale_);
    }

    [[nodiscard]] Expected bias_gradient(int64_t out) const {
        Sum sum;
        for (int64_t i = 0; i < batch_ * y_.pixels; ++i) {
            sum.add(inputs_[0].get(y_.index(i / y_.pixels, out, i % y_.pixels)));
        }
        return sum.scaled(scale_);
    }

    [[nodiscard]] int64_t x_elements() const { return batch_ * x_.channels * x_.pixels; }
    [[nodiscard]] int64_t y_elements() const { return batch_ * y_.channels * y_.pixels; }
    [[nodiscard]] int64_t weights_elements() const { return x_.channels * outs() * pixels(&Line::kernel); }

private:
    struct Image {
        int64_t channels = 0;
        int64_t pixels = 0;
        bool channels_last = false;

        [[nodiscard]] int64_t index(int64_t n, int64_t channel, int64_t pixel) const {
            return n * channels * pixels +
                   (channels_last ? pixel * channels + channel : channel * pixels + pixel);
        }

        [[nodiscard]] std::array<int64_t, 3> locate(int64_t index) const {
            const int64_t rest = index % (channels * pixels);
            return {index / (channels * pixels), channels_last ? rest % channels : rest / pixels,
                    channels_last ? rest / channels : rest % pixels};
        }
    };

    [[nodiscard]] int64_t ins() const { return x_.channels / groups_; }
    [[nodiscard]] int64_t outs() const { return y_.channels / groups_; }
    [[nodiscard]] int64_t pixels(int64_t Line::* extent) const {
        return lines_[0].*extent * lines_[1].*extent * lines_[2].*extent;
    }

    [[nodiscard]] int64_t weight(int64_t in, int64_t out, int64_t tap) const {
        return (inputs_first_ ? in * outs() + out % outs() : out * ins() + in % ins()) *
                   pixels(&Line::kernel) +
               tap;
    }

    /// Visits the links whose `known` end is there, with pixels and taps numbered in row-major order.
    template <typename Visit>
    void for_each_link(int64_t Link::* known, int64_t there, const Visit& visit, int axis = 2,
                       const Link& steps = {1, 1, 1}, const Link& inner = {0, 0, 0}) const {
        if (axis < 0) {
            visit(inner);
            return;
        }
        int64_t Link::* const dense = transposed_ ? &Link::x : &Link::y;
        int64_t Link::* const spread = transposed_ ? &Link::y : &Link::x;
        const Line& line = lines_.at(axis);
        const Link limits = {line.input, line.output, line.kernel};
        const int64_t here = there / steps.*known % limits.*known;
        for (int64_t i = 0; i < (known == &Link::tap ? limits.*dense : line.kernel); ++i) {
            Link own = {0, 0, known == &Link::tap ? here : i};
            const int64_t offset = own.tap * line.dilation - line.before;
            own.*dense = known == &Link::tap ? i : known == dense ? here : (here - offset) / line.stride;
            own.*spread = own.*dense * line.stride + offset;
            if (own.*known == here && own.x >= 0 && own.x < limits.x && own.y >= 0 && own.y < limits.y) {
                for_each_link(known, there, visit, axis - 1, steps * limits, own * steps + inner);
            }
        }
    }

    std::span<const HostTensor> inputs_;
    bool transposed_;
    std::array<Line, 3> lines_;
    int64_t batch_;
    int64_t groups_;
    Image x_;
    Image y_;
    bool inputs_first_;
    bool bias_;
    double scale_;
    double sum_;
    bool prelu_;
    bool sum_comes_last_;
    std::function<Expected(Expected, double)> input_activation_;
    std::function<Expected(Expected, double)> activation_;
};

/// Winograd's method spreads its roundings over a tile, so the manual bounds its error by the largest output.
/// The largest of a sample is no larger.
template <typename Output>
double winograd_error(const Problem& problem, int64_t outputs, const Output& output) {
    constexpr int64_t samples = 256;
    std::mt19937_64 random(outputs);
    double largest = 0;
    for (int64_t i = 0; i < std::min(outputs, samples) && Keys(problem).text("winograd", "true") == "true";
         ++i) {
        const double value = output(outputs <= samples ? i : static_cast<int64_t>(random() % outputs)).value;
        largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    }
    return 2e-5 * largest;
}

}  // namespace

Oracle convolution_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    const Convolution definition(problem, inputs);
    if (problem.name().ends_with("_data")) {
        const double error = winograd_error(problem, definition.x_elements(),
                                            std::bind_front(&Convolution::data_gradient, &definition));
        return [definition, error](size_t /*output*/, int64_t index) {
            return at_least(definition.data_gradient(index), error);
        };
    }
    if (problem.name().ends_with("_weights")) {
        const double error = winograd_error(problem, definition.weights_elements(),
                                            std::bind_front(&Convolution::weights_gradient, &definition));
        return [definition, error](size_t output, int64_t index) {
            return output == 0 ? at_least(definition.weights_gradient(index), error)
                               : definition.bias_gradient(index);
        };
    }
    const double error = winograd_error(problem, definition.y_elements(),
                                        [&](int64_t index) { return definition.convolved(index).scaled(1); });
    return [definition, error](size_t /*output*/, int64_t index) { return definition.forward(index, error); };
}

}  // namespace saltern::reference
