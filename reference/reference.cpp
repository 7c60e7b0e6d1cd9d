#include "reference/reference.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace saltern::reference {
namespace {

// The kernels compute tanh and sigmoid from polynomials, which have errors of their own.
constexpr double smooth_tolerance = 2e-6;

}  // namespace

Dims unravel(int64_t index, const Dims& shape) {
    Dims indices = shape;
    for (int axis = shape.rank() - 1; axis >= 0; index /= shape[axis--]) {
        indices[axis] = index % shape[axis];
    }
    return indices;
}

int64_t ravel(const Dims& indices, const Dims& shape) {
    int64_t index = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        index = index * shape[axis] + indices[axis];
    }
    return index;
}

Expected Sum::scaled(double scale) const {
    // A few roundings reach every term. Those of the running sum add up as a random walk.
    const double roundings = 6 + 2 * std::sqrt(static_cast<double>(terms_));
    return {value_ * scale, (roundings * f32_rounding * magnitude_ + allowed_) * std::abs(scale)};
}

std::string Keys::text(std::string_view key, std::string_view fallback) const {
    const std::string* value = problem_.find(key);
    return value != nullptr ? *value : std::string(fallback);
}

double Keys::real(std::string_view key, double fallback) const {
    const std::string* value = problem_.find(key);
    return value != nullptr ? std::stod(*value) : fallback;
}

int64_t Keys::integer(std::string_view key, int64_t fallback, size_t axis) const {
    std::istringstream list(text(key, ""));
    int64_t value = fallback;
    for (size_t i = 0; i <= axis && list.peek() != EOF; ++i) {
        (list >> value).ignore();
    }
    return value;
}

Dims Keys::shape() const {
    Dims extents;
    while (extents.rank() <= std::ranges::count(text("shape", ""), 'x')) {
        extents.push_back(integer("shape", 0, extents.rank()));
    }
    return extents;
}

std::function<Expected(Expected, double)> activation_of(const Keys& keys, const std::string& prefix) {
    const std::string kind = keys.text(prefix + "activation", "none");
    if (kind == "none") {
        return [](Expected z, double /*slope*/) { return z; };
    }
    if (kind == "tanh" || kind == "sigmoid") {
        return [is_tanh = kind == "tanh"](Expected z, double /*slope*/) {
            const double value = is_tanh ? std::tanh(z.value) : 1 / (1 + std::exp(-z.value));
            return Expected{value, z.tolerance + smooth_tolerance * std::abs(value) + 1e-30};
        };
    }
    if (kind == "silu" || kind == "gelu" || kind == "hard_swish") {
        return [kind](Expected z, double /*slope*/) {
            const double gate = kind == "silu"   ? 1 / (1 + std::exp(-z.value))
                                : kind == "gelu" ? std::erfc(-z.value / std::sqrt(2.0)) / 2
                                                 : std::clamp(z.value / 6 + 0.5, 0.0, 1.0);
            // None is steeper than 1.5. A gate near zero is good to a few roundings of 1, as PyTorch's is.
            return Expected{z.value * gate, 1.5 * z.tolerance + std::abs(z.value) * (smooth_tolerance * gate +
                                                                                     4 * f32_rounding)};
        };
    }
    return [per_channel = kind == "prelu", leak = keys.real(prefix + "slope", 0),
            limit = keys.real(prefix + "relux_max_limit", INFINITY)](Expected z, double channel_slope) {
        const double slope = per_channel ? channel_slope : leak;
        const double value = std::min(z.value < 0 ? z.value * slope : z.value, limit);
        return Expected{value,
                        z.tolerance * std::max(1.0, std::abs(slope)) + 2 * f32_rounding * std::abs(value)};
    };
}

}  // namespace saltern::reference
