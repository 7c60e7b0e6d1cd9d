#include <cmath>
#include <limits>

#include "reference/reference.h"

namespace saltern::reference {
namespace {

constexpr double f32_least = std::numeric_limits<float>::min();
constexpr double f32_most = std::numeric_limits<float>::max();

/// Returns the tolerance promised to users, relative to the sum of the terms' magnitudes. Past ±10, beta
/// magnifies the rounding of omega itself.
double relative_tolerance(double beta) {
    return std::abs(beta) <= 10 ? 1e-5 : std::expm1(1e-6 * std::abs(beta));
}

/// f32 may round a subnormal result coarsely, or flush it to zero.
double lost_if_flushed(double value) {
    return std::abs(value) < 2 * f32_least ? std::abs(value) : 0;
}

class Lrn {
public:
    Lrn(const Keys& keys, const HostTensor& x)
        : x_(x),
          shape_(keys.shape()),
          layout_(keys.text("layout", "nchw")),
          within_(keys.text("region", "across") == "within"),
          beta_(keys.real("beta", 0.75)),
          k_(keys.real("k", 1)),
          relative_(relative_tolerance(beta_)) {
        const int64_t size = keys.integer("size", 0);
        const std::string even = size % 2 == 0 ? keys.text("even_window", "onnx") : "";
        low_ = even == "onnx" || even == "onednn" ? size / 2 - 1 : size / 2;
        high_ = even == "torch" || even == "onednn" ? size / 2 - 1 : size / 2;
        factor_ = keys.real("alpha", 1e-4) / std::pow(size, within_ ? shape_.rank() - 2 : 1);
    }

    [[nodiscard]] Expected forward(size_t output, int64_t index) const {
        const Dims at = locate(index);
        if (at[1] >= shape_[1]) {
            return {};
        }
        const double own_omega = omega(at);
        if (output == 1) {
            return {own_omega, relative_tolerance(1) * own_omega};
        }
        return times_power(x_.get(index), own_omega, -beta_);
    }

    [[nodiscard]] Expected backward(const HostTensor& grad, int64_t index) const {
        const Dims at = locate(index);
        if (at[1] >= shape_[1]) {
            return {};
        }
        Expected sum = times_power(grad.get(index), omega(at), -beta_);
        // Infinities of both signs may meet in the sum.
        sum.tolerance = sum.may_overflow ? INFINITY : sum.tolerance;
        const double gain = -2 * factor_ * beta_ * x_.get(index);
        for_each_near(at, high_, low_, [&](const Dims& other) {
            const int64_t there = index_of(other);
            const double its_omega = omega(other);
            const Expected share =
                times_power(grad.get(there) * x_.get(there) / its_omega, its_omega, -beta_);
            const bool overflows =
                share.may_overflow || std::max(std::abs(gain), 1.0) * std::abs(share.value) > f32_most / 1024;
            sum.value += gain * share.value;
            sum.tolerance += lost_if_flushed(gain * share.value);
            sum.tolerance +=
                overflows || std::isinf(share.tolerance) ? INFINITY : std::abs(gain) * share.tolerance;
        });
        return sum;
    }

private:
    /// factor * omega^exponent, where f32 may flush the power or the product to zero.
    [[nodiscard]] Expected times_power(double factor, double omega, double exponent) const {
        const double power = std::pow(omega, exponent);
        const double value = factor * power;
        const bool overflows = power * (1 + relative_) > f32_most;
        if (relative_ > 1 || (overflows && factor == 0)) {
            return {value, INFINITY};
        }
        if (overflows) {
            return {value, std::isinf(value) ? 0 : relative_ * std::abs(value), true};
        }
        const double flushed = power < 2 * f32_least ? std::abs(value) : lost_if_flushed(value);
        return {value, relative_ * std::abs(value) + flushed};
    }

    [[nodiscard]] int64_t block() const {
        return x_.shape().rank() > shape_.rank() ? x_.shape()[shape_.rank()] : 0;
    }

    /// Returns the element's logical indices: N, C, spatial...
    [[nodiscard]] Dims locate(int64_t index) const {
        Dims at = unravel(index, x_.shape());
        const int last = at.rank() - 1;
        if (layout_ != "nchw") {
            const int64_t innermost = at[last];
            at.erase(last);
            block() != 0 ? void(at[1] = at[1] * block() + innermost) : at.insert(1, innermost);
        }
        return at;
    }

    [[nodiscard]] int64_t index_of(Dims at) const {
        if (const int64_t lanes = block(); lanes != 0) {
            at.push_back(at[1] % lanes);
            at[1] /= lanes;
        } else if (layout_ == "nhwc") {
            at.push_back(at[1]);
            at.erase(1);
        }
        return ravel(at, x_.shape());
    }

    template <typename Visit>
    void for_each_near(const Dims& at, int64_t low, int64_t high, const Visit& visit, int axis = 1) const {
        if (axis == shape_.rank()) {
            visit(at);
            return;
        }
        const int64_t moves = within_ == (axis > 1) ? 1 : 0;
        Dims other = at;
        for (other[axis] = std::max<int64_t>(at[axis] - moves * low, 0);
             other[axis] <= std::min(at[axis] + moves * high, shape_[axis] - 1); ++other[axis]) {
            for_each_near(other, low, high, visit, axis + 1);
        }
    }

    [[nodiscard]] double omega(const Dims& at) const {
        double sum = 0;
        for_each_near(at, low_, high_,
                      [&](const Dims& other) { sum += std::pow(x_.get(index_of(other)), 2); });
        return k_ + factor_ * sum;
    }

    const HostTensor& x_;
    Dims shape_;
    std::string layout_;
    bool within_;
    double beta_;
    double k_;
    double relative_;
    int64_t low_;
    int64_t high_;
    double factor_;
};

}  // namespace

Oracle lrn_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    const bool forward = problem.name() == "lrn";
    return [=, definition = Lrn(Keys(problem), inputs[forward ? 0 : 1])](size_t output, int64_t index) {
        return forward ? definition.forward(output, index) : definition.backward(inputs[0], index);
    };
}

}  // namespace saltern::reference
