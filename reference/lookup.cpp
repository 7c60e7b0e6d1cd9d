#include "reference/sampling.h"

namespace saltern::reference {
namespace {

class Lookup {
public:
    /// The inputs are a, b and coords.
    Lookup(const Keys& keys, std::span<const HostTensor> inputs)
        : a_(inputs[0], keys),
          b_(inputs[1], keys),
          coords_(inputs[2], keys),
          radius_(keys.integer("radius", 4)),
          levels_(keys.integer("levels", 4)),
          two_axes_(keys.integer("axes", 2) == 2),
          along_y_(two_axes_ ? 2 * radius_ + 1 : 1),
          on_a_level_((2 * radius_ + 1) * along_y_),
          gain_(1 / std::sqrt(static_cast<double>(a_.channels()))) {}

    [[nodiscard]] Expected forward(int64_t index) const {
        const Image::Place at = a_.place(index, levels_ * on_a_level_);
        Sum sum;
        for (int64_t c = 0; c < a_.channels(); ++c) {
            add_sample(sum, a_(at.n, c, at.y, at.x), {at.n, c, at.y, at.x}, at.c);
        }
        return sum.scaled(gain_);
    }

    [[nodiscard]] Expected of_a(const Image& grad, int64_t index) const {
        const Image::Place at = a_.place(index, a_.channels());
        Sum sum;
        for (int64_t sample = 0; sample < grad.channels(); ++sample) {
            add_sample(sum, grad(at.n, sample, at.y, at.x), at, sample);
        }
        return sum.scaled(gain_);
    }

    [[nodiscard]] Expected of_b(const Image& grad, int64_t index) const {
        const Image::Place at = b_.place(index, b_.channels());
        Sum sum;
        for (int64_t level = 0; level < levels_; ++level) {
            const int64_t row = at.y / rows_in_a_block(level);
            const int64_t column = at.x >> level;
            for (int64_t pixel = 0; pixel < a_.height() * a_.width() && is_on(level, row, column); ++pixel) {
                const Image::Place from = {at.n, at.c, pixel / a_.width(), pixel % a_.width()};
                const auto [down, across] = position_of(from, level * on_a_level_);
                for (int corner = 0; corner < (two_axes_ ? 4 : 2); ++corner) {
                    const int64_t u = column - across.low - corner % 2;
                    const int64_t v = row - down.low - corner / 2;
                    if (u >= 0 && u <= 2 * radius_ && v >= 0 && v < along_y_) {
                        add_weighted(
                            sum, down.weight(corner / 2) * across.weight(corner % 2),
                            share_on(level) * a_(from.n, from.c, from.y, from.x) *
                                grad(from.n, level * on_a_level_ + u * along_y_ + v, from.y, from.x));
                    }
                }
            }
        }
        return sum.scaled(gain_);
    }

private:
    [[nodiscard]] int64_t rows_in_a_block(int64_t level) const { return two_axes_ ? int64_t{1} << level : 1; }
    [[nodiscard]] double share_on(int64_t level) const {
        return 1 / static_cast<double>(rows_in_a_block(level) << level);
    }

    [[nodiscard]] bool is_on(int64_t level, int64_t row, int64_t column) const {
        return row >= 0 && row < b_.height() / rows_in_a_block(level) && column >= 0 &&
               column < b_.width() >> level;
    }

    /// Where a pixel's sample lies on its level, along y and x.
    [[nodiscard]] std::pair<Between, Between> position_of(const Image::Place& at, int64_t sample) const {
        const auto along = [&](int64_t axis, int64_t step) {
            Between between(
                std::ldexp(coords_(at.n, axis, at.y, at.x), -static_cast<int>(sample / on_a_level_)));
            between.low += step - radius_;
            return between;
        };
        return {two_axes_ ? along(1, sample % along_y_) : Between(static_cast<double>(at.y)),
                along(0, sample % on_a_level_ / along_y_)};
    }

    /// Adds `factor` times one channel of b's pyramid at that sample.
    void add_sample(Sum& sum, double factor, const Image::Place& at, int64_t sample) const {
        const int64_t level = sample / on_a_level_;
        const int64_t rows = rows_in_a_block(level);
        const auto [down, across] = position_of(at, sample);
        for (int corner = 0; corner < (two_axes_ ? 4 : 2); ++corner) {
            const int64_t row = down.low + corner / 2;
            const int64_t column = across.low + corner % 2;
            const double weights = down.weight(corner / 2) * across.weight(corner % 2);
            if (!is_on(level, row, column)) {
                sum.add(weights * 0);  // A NaN position stays one.
                continue;
            }
            double mean = 0;
            double magnitude = 0;
            for (int64_t pixel = 0; pixel < rows << level; ++pixel) {
                const double value = share_on(level) * b_(at.n, at.c, row * rows + pixel % rows,
                                                          (column << level) + pixel / rows);
                mean += value;
                magnitude += std::abs(value);
            }
            add_weighted(sum, weights, factor * mean);
            // Each level's mean rounds twice.
            sum.allow(2 * static_cast<double>(level) * f32_rounding * weights * factor * magnitude);
        }
    }

    Image a_;
    Image b_;
    Image coords_;
    int64_t radius_;
    int64_t levels_;
    bool two_axes_;
    int64_t along_y_;  // These two count a pixel's samples.
    int64_t on_a_level_;
    double gain_;
};

}  // namespace

Oracle lookup_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    const Keys keys(problem);
    if (problem.name() == "correlation_lookup") {
        return [lookup = Lookup(keys, inputs)](size_t /*output*/, int64_t index) {
            return lookup.forward(index);
        };
    }
    return [lookup = Lookup(keys, inputs.subspan(1)), grad = Image(inputs[0], keys)](size_t output,
                                                                                     int64_t index) {
        return output == 0 ? lookup.of_a(grad, index) : lookup.of_b(grad, index);
    };
}

}  // namespace saltern::reference
