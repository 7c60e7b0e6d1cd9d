#include "tests/reference/reference.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace saltern::reference {
namespace {

constexpr double f32_rounding = 0x1p-24;

// tanh and sigmoid come from a polynomial for exp.
constexpr double smooth_tolerance = 2e-6;

}  // namespace

Oracle oracle_for(const Problem& problem, std::span<const HostTensor> inputs) {
    if (problem.name().starts_with("correlation")) {
        return correlation_oracle(problem, inputs);
    }
    if (problem.name().starts_with("convolution") || problem.name().starts_with("deconvolution")) {
        return convolution_oracle(problem, inputs);
    }
    throw std::logic_error("there is no reference for " + problem.name());
}

Expected Sum::scaled(double scale) const {
    // A few roundings reach every term. Those of the running sum add up as a random walk.
    const double roundings = 6 + 2 * std::sqrt(static_cast<double>(terms_));
    return {value_ * scale, roundings * f32_rounding * magnitude_ * std::abs(scale)};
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

std::function<Expected(Expected, double)> activation_of(const Keys& keys) {
    const std::string kind = keys.text("activation", "none");
    if (kind == "none") {
        return [](Expected z, double /*slope*/) { return z; };
    }
    if (kind == "tanh" || kind == "sigmoid") {
        return [is_tanh = kind == "tanh"](Expected z, double /*slope*/) {
            const double value = is_tanh ? std::tanh(z.value) : 1 / (1 + std::exp(-z.value));
            return Expected{value, z.tolerance + smooth_tolerance * std::abs(value) + 1e-30};
        };
    }
    return [per_channel = kind == "prelu", leak = keys.real("slope", 0),
            limit = keys.real("relux_max_limit", INFINITY)](Expected z, double channel_slope) {
        const double slope = per_channel ? channel_slope : leak;
        const double value = std::min(z.value < 0 ? z.value * slope : z.value, limit);
        return Expected{value,
                        z.tolerance * std::max(1.0, std::abs(slope)) + 2 * f32_rounding * std::abs(value)};
    };
}

}  // namespace saltern::reference
