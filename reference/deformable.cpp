#include <optional>

#include "reference/sampling.h"

namespace saltern::reference {
namespace {

class Deformable {
public:
    /// The inputs start with x, and the mask is their last.
    Deformable(const Keys& keys, std::span<const HostTensor> inputs)
        : x_(inputs[0], keys),
          offset_(inputs[1], keys),
          weights_(inputs[2]),
          bias_(keys.text("bias", "false") == "true" && inputs.size() > 3 ? &inputs[3] : nullptr),
          mask_(keys.text("mask", "false") == "true" ? std::optional(Image(inputs.back(), keys))
                                                     : std::nullopt),
          batch_(keys.shape()[0]),
          out_channels_(keys.integer("out_channels", 0)),
          in_group_(x_.channels() / keys.integer("groups", 1)),
          out_group_(out_channels_ / keys.integer("groups", 1)),
          in_offset_group_(x_.channels() / keys.integer("offset_groups", 1)),
          down_(keys, 0, x_.height(), offset_.height()),
          across_(keys, 1, x_.width(), offset_.width()),
          taps_(down_.kernel * across_.kernel) {}

    [[nodiscard]] Expected forward(int64_t index) const {
        const auto [n, o, y, x] = offset_.place(index, out_channels_);
        Sum sum;
        sum.add(bias_ != nullptr ? bias_->get(o) : 0);
        for (int64_t c = o / out_group_ * in_group_; c < (o / out_group_ + 1) * in_group_; ++c) {
            for (int64_t tap = 0; tap < taps_; ++tap) {
                add_column(sum, weight(o, c, tap), {n, c, y, x}, tap);
            }
        }
        return sum.scaled(1);
    }

    [[nodiscard]] Expected of_x(const Image& grad, int64_t index) const {
        const auto [n, c, row, column] = x_.place(index, x_.channels());
        Sum sum;
        for (int64_t pixel = 0; pixel < grad.height() * grad.width(); ++pixel) {
            const Image::Place at = {n, c, pixel / grad.width(), pixel % grad.width()};
            for (int64_t tap = 0; tap < taps_; ++tap) {
                const Sample sample = sample_at(at, tap);
                const int64_t j = row - sample.down.low;
                const int64_t i = column - sample.across.low;
                if (j >= 0 && j <= 1 && i >= 0 && i <= 1) {
                    add_grad_column(sum, grad, at, tap, sample.down.weight(j) * sample.across.weight(i),
                                    sample.mask);
                }
            }
        }
        return sum.scaled(1);
    }

    /// `parts` is 2 for the offset, whose parts are y and x, and 1 for the mask.
    [[nodiscard]] Expected of_deformation(const Image& grad, int64_t index, int64_t parts) const {
        const auto [n, channel, y, x] = offset_.place(index, offset_.channels() / 2 * parts);
        const int64_t tap = channel / parts % taps_;
        const int64_t first = channel / parts / taps_ * in_offset_group_;
        const Sample sample = sample_at({n, first, y, x}, tap);
        const auto factor = [&, channel = channel](int axis, const Between& between, int64_t step) {
            return parts == 2 && channel % 2 == axis ? (step == 0 ? -1 : 1) : between.weight(step);
        };
        Sum sum;
        for (int64_t c = first; c < first + in_offset_group_; ++c) {
            for (int corner = 0; corner < 4; ++corner) {
                add_grad_column(sum, grad, {n, c, y, x}, tap,
                                factor(0, sample.down, corner / 2) * factor(1, sample.across, corner % 2),
                                x_(n, c, sample.down.low + corner / 2, sample.across.low + corner % 2) *
                                    (parts == 2 ? sample.mask : 1));
            }
        }
        return sum.scaled(1);
    }

    [[nodiscard]] Expected of_weights(const Image& grad, int64_t index) const {
        const int64_t o = index / taps_ / in_group_;
        const int64_t c = o / out_group_ * in_group_ + index / taps_ % in_group_;
        Sum sum;
        for_each_pixel([&](int64_t n, int64_t y, int64_t x) {
            add_column(sum, grad(n, o, y, x), {n, c, y, x}, index % taps_);
        });
        return sum.scaled(1);
    }

    [[nodiscard]] Expected of_bias(const Image& grad, int64_t o) const {
        Sum sum;
        for_each_pixel([&](int64_t n, int64_t y, int64_t x) { sum.add(grad(n, o, y, x)); });
        return sum.scaled(1);
    }

private:
    struct Axis {
        Axis(const Keys& keys, size_t axis, int64_t input, int64_t output)
            : kernel(keys.integer("kernel", 0, axis)),
              stride(keys.integer("stride", 1, axis)),
              dilation(keys.integer("dilation", 1, axis)),
              pad(keys.integer("pad_begin", keys.integer("padding", 0, axis), axis)) {
            const int64_t total =
                std::max<int64_t>((output - 1) * stride + (kernel - 1) * dilation + 1 - input, 0);
            const std::string automatic = keys.text("auto_pad", "");
            pad = automatic == "same_upper" ? total / 2 : automatic == "same_lower" ? (total + 1) / 2 : pad;
        }

        [[nodiscard]] Between place(int64_t output, int64_t tap, double offset) const {
            Between between(offset);
            between.low += output * stride + tap * dilation - pad;
            return between;
        }

        int64_t kernel, stride, dilation, pad;
    };

    struct Sample {
        Between down;
        Between across;
        double mask;
    };

    /// The place has an input's channel, and an output's pixel.
    [[nodiscard]] Sample sample_at(const Image::Place& at, int64_t tap) const {
        const int64_t m = at.c / in_offset_group_ * taps_ + tap;
        return {down_.place(at.y, tap / across_.kernel, offset_(at.n, 2 * m, at.y, at.x)),
                across_.place(at.x, tap % across_.kernel, offset_(at.n, 2 * m + 1, at.y, at.x)),
                mask_ ? (*mask_)(at.n, m, at.y, at.x) : 1};
    }

    [[nodiscard]] double weight(int64_t o, int64_t c, int64_t tap) const {
        return weights_.get((o * in_group_ + c % in_group_) * taps_ + tap);
    }

    void add_column(Sum& sum, double factor, const Image::Place& at, int64_t tap) const {
        const auto [down, across, mask] = sample_at(at, tap);
        for (int corner = 0; corner < 4; ++corner) {
            add_weighted(sum, down.weight(corner / 2) * across.weight(corner % 2),
                         factor * mask * x_(at.n, at.c, down.low + corner / 2, across.low + corner % 2));
        }
    }

    void add_grad_column(Sum& sum, const Image& grad, const Image::Place& at, int64_t tap, double weights,
                         double factor) const {
        for (int64_t o = at.c / in_group_ * out_group_; o < (at.c / in_group_ + 1) * out_group_; ++o) {
            add_weighted(sum, weights, factor * grad(at.n, o, at.y, at.x) * weight(o, at.c, tap));
        }
    }

    void for_each_pixel(const auto& visit) const {
        for (int64_t index = 0; index < batch_ * offset_.height() * offset_.width(); ++index) {
            const Image::Place at = offset_.place(index, 1);
            visit(at.n, at.y, at.x);
        }
    }

    Image x_;
    Image offset_;
    const HostTensor& weights_;
    const HostTensor* bias_;
    std::optional<Image> mask_;
    int64_t batch_, out_channels_, in_group_, out_group_, in_offset_group_;
    Axis down_, across_;
    int64_t taps_;
};

}  // namespace

Oracle deformable_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    const Keys keys(problem);
    if (problem.name() == "deformable_convolution") {
        return [layer = Deformable(keys, inputs)](size_t /*output*/, int64_t index) {
            return layer.forward(index);
        };
    }
    return [layer = Deformable(keys, inputs.subspan(1)), grad = Image(inputs[0], keys),
            has_bias = keys.text("bias", "false") == "true"](size_t output, int64_t index) {
        switch (output) {
        case 0:
            return layer.of_x(grad, index);
        case 1:
            return layer.of_deformation(grad, index, 2);
        case 2:
            return layer.of_weights(grad, index);
        default:
            return output == 3 && has_bias ? layer.of_bias(grad, index)
                                           : layer.of_deformation(grad, index, 1);
        }
    };
}

}  // namespace saltern::reference
