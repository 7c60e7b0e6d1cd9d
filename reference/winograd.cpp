// The stages' matrices are derived here from their interpolation points. The whole convolution is checked
// against the direct sum.

#include <cmath>
#include <numeric>

#include "reference/reference.h"

namespace saltern::reference {
namespace {

using Polynomial = std::vector<double>;

/// For each point, and last for infinity: its row of B transposed and of G, and its column of A transposed.
struct ToomCook {
    std::vector<Polynomial> input;
    std::vector<Polynomial> filter;
    std::vector<Polynomial> output;

    explicit ToomCook(int64_t tile) {
        Polynomial points = {0, 1, -1, 2, -2, 0.5, -0.5};
        points.resize(tile + 1);
        // Returns the polynomial with a root at every point except the skipped one.
        const auto vanishing = [&](size_t skipped, double sign) {
            Polynomial product(tile + 2);
            product[0] = sign;
            for (size_t point = 0; point < points.size(); ++point) {
                for (auto power = std::ssize(product) - 1; power >= 0 && point != skipped; --power) {
                    product[power] = (power > 0 ? product[power - 1] : 0) - points[point] * product[power];
                }
            }
            return product;
        };
        const auto powers = [](double base, int64_t count, double scale) {
            Polynomial values;
            for (int64_t power = 0; power < count; ++power) {
                values.push_back(scale * std::pow(base, power));
            }
            return values;
        };
        // MACE negates the first or the last point of some sizes, and scales the halves up to whole numbers.
        for (size_t point = 0; point < points.size(); ++point) {
            const Polynomial& row = input.emplace_back(vanishing(point, point == 0 && tile != 4 ? -1 : 1));
            const double scale = point >= 5 ? 32 : 1;
            const double there =
                std::inner_product(row.begin(), row.end(), powers(points[point], tile + 2, 1).begin(), 0.0);
            filter.push_back(powers(points[point], 3, 1 / (scale * there)));
            output.push_back(powers(points[point], tile, scale));
        }
        const double sign = tile == 2 ? -1 : 1;
        input.push_back(vanishing(points.size(), sign));
        filter.push_back({0, 0, 1});
        output.emplace_back(tile).back() = sign;
    }
};

class Winograd {
public:
    Winograd(const Problem& problem, std::span<const HostTensor> inputs)
        : inputs_(inputs),
          shape_(Keys(problem).shape()),
          activation_(activation_of(Keys(problem))),
          tile_(Keys(problem).integer("tile", problem.name().ends_with("convolution") ? 6 : 2)),
          alpha_(tile_ + 2),
          matrices_(tile_) {
        const Keys keys(problem);
        channels_last_ = keys.text("layout", "nchw") == "nhwc";
        bias_ = keys.text("bias", "false") == "true";
        prelu_ = keys.text("activation", "") == "prelu";
        y_ = {keys.integer("batch", 1), shape_[1], keys.integer("height", 0), keys.integer("width", 0)};
        if (shape_.rank() == 4) {
            y_ = {shape_[0], keys.integer("out_channels", 0)};
            for (int axis = 0; axis < 2; ++axis) {
                const int64_t total =
                    keys.integer("padding_total", 2 * keys.integer("padding", 0, axis), axis);
                before_.push_back(total / 2);
                y_.push_back(shape_[2 + axis] + total - 2);
            }
        }
        grid_ = {y_[0], (y_[2] + tile_ - 1) / tile_, (y_[3] + tile_ - 1) / tile_};
        for (int64_t index = 0; index < inputs[0].size(); ++index) {
            const double value = inputs[0].get(index);
            largest_ = std::isfinite(value) ? std::max(largest_, std::abs(value)) : largest_;
        }
    }

    [[nodiscard]] Expected input(int64_t index) const {
        const Dims at = unravel(index, {alpha_, alpha_, shape_[1], grid_[0], grid_[1], grid_[2]});
        return sandwich(matrices_.input[at[0]], matrices_.input[at[1]],
                        [&](int64_t i, int64_t j) {
                            return pixel(at[3], at[2], at[4] * tile_ + i, at[5] * tile_ + j);
                        })
            .scaled(1);
    }

    [[nodiscard]] Expected filter(int64_t index) const {
        const Dims at = unravel(index, {alpha_, alpha_, shape_[0] * shape_[1]});
        return sandwich(matrices_.filter[at[0]], matrices_.filter[at[1]],
                        [&](int64_t i, int64_t j) { return inputs_[0].get(at[2] * 9 + i * 3 + j); })
            .scaled(1);
    }

    [[nodiscard]] Expected product(int64_t index) const {
        const Dims& v = inputs_[1].shape();
        const Dims at = unravel(index, {shape_[0], shape_[1], v[2]});
        Sum sum;
        for (int64_t c = 0; c < v[1]; ++c) {
            sum.add(inputs_[0].get(ravel({at[0], at[1], c}, shape_)) *
                    inputs_[1].get(ravel({at[0], c, at[2]}, v)));
        }
        return sum.scaled(1);
    }

    [[nodiscard]] Expected output(int64_t index) const {
        const Dims at = locate(index);
        const int64_t tile = ravel({at[0], at[2] / tile_, at[3] / tile_}, grid_);
        const auto row = [&](int64_t position) {
            Polynomial values;
            for (const Polynomial& column : matrices_.output) {
                values.push_back(column[position % tile_]);
            }
            return values;
        };
        return finish(sandwich(row(at[2]), row(at[3]),
                               [&](int64_t i, int64_t j) {
                                   return inputs_[0].get(ravel({i * alpha_ + j, at[1], tile}, shape_));
                               }),
                      0, at[1], 1);
    }

    [[nodiscard]] Expected whole(int64_t index) const {
        const Dims at = locate(index);
        Sum sum;
        double squares = 0;
        for (int64_t term = 0; term < shape_[1] * 9; ++term) {
            const double weight = inputs_[1].get(at[1] * shape_[1] * 9 + term);
            sum.add(weight * pixel(at[0], term / 9, at[2] + term / 3 % 3, at[3] + term % 3));
            squares += weight * weight;
        }
        // The transforms spread each rounding over a tile, and magnify it by about this much.
        const double growth = tile_ == 2 ? 16 : tile_ == 4 ? 256 : 512;
        return finish(
            sum,
            growth * f32_rounding * largest_ * std::sqrt(squares * (1 + static_cast<double>(shape_[1]) / 32)),
            at[1], 2);
    }

private:
    template <typename Element>
    static Sum sandwich(const Polynomial& left, const Polynomial& right, Element element) {
        Sum sum;
        for (int64_t i = 0; i < std::ssize(left); ++i) {
            for (int64_t j = 0; j < std::ssize(right); ++j) {
                // A zero coefficient adds nothing, even if its element is NaN.
                sum.add(left[i] * right[j] == 0 ? 0 : left[i] * element(i, j) * right[j]);
            }
        }
        return sum;
    }

    /// Returns a pixel of the zero-padded image.
    [[nodiscard]] double pixel(int64_t n, int64_t c, int64_t y, int64_t x) const {
        y -= before_[0];
        x -= before_[1];
        const bool inside = y >= 0 && y < shape_[2] && x >= 0 && x < shape_[3];
        return inside ? inputs_[0].get(
                            ravel(channels_last_ ? Dims{n, y, x, c} : Dims{n, c, y, x}, inputs_[0].shape()))
                      : 0;
    }

    [[nodiscard]] Dims locate(int64_t index) const {
        const Dims at = unravel(index, channels_last_ ? Dims{y_[0], y_[2], y_[3], y_[1]} : y_);
        return channels_last_ ? Dims{at[0], at[3], at[1], at[2]} : at;
    }

    [[nodiscard]] Expected finish(Sum sum, double further_error, int64_t channel, size_t bias_input) const {
        sum.add(bias_ ? inputs_[bias_input].get(channel) : 0);
        Expected total = sum.scaled(1);
        total.tolerance += further_error;
        return activation_(total, prelu_ ? inputs_.back().get(channel) : 0);
    }

    std::span<const HostTensor> inputs_;
    Dims shape_;
    std::function<Expected(Expected, double)> activation_;
    int64_t tile_;
    int64_t alpha_;
    ToomCook matrices_;
    bool channels_last_;
    bool bias_;
    bool prelu_;
    Dims before_;
    Dims y_;
    Dims grid_;
    double largest_ = 0;
};

}  // namespace

Oracle winograd_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    const std::string& name = problem.name();
    const auto stage = name.ends_with("input")     ? &Winograd::input
                       : name.ends_with("filter")  ? &Winograd::filter
                       : name.ends_with("product") ? &Winograd::product
                       : name.ends_with("output")  ? &Winograd::output
                                                   : &Winograd::whole;
    return [stage, definition = Winograd(problem, inputs)](size_t /*output*/, int64_t index) {
        return (definition.*stage)(index);
    };
}

}  // namespace saltern::reference
