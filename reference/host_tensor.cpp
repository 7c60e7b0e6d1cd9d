#include "reference/host_tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace saltern::reference {
namespace {

struct Format {
    int fraction_bits;
    int bias;

    [[nodiscard]] int infinity() const { return (2 * bias + 1) << fraction_bits; }

    /// The power of two that a magnitude's leading bit has, or would have if it were not subnormal.
    [[nodiscard]] int exponent(double magnitude) const { return std::max(std::ilogb(magnitude), 1 - bias); }
};

Format format_of(DataType type) {
    switch (type) {
    case DataType::f16:
        return {10, 15};
    case DataType::bf16:
        return {7, 127};
    case DataType::f32:
        return {23, 127};
    case DataType::f64:
        break;
    }
    return {52, 1023};
}

double decode(uint16_t bits, const Format& format) {
    const int code = bits & 0x7fff;
    const int field = code >> format.fraction_bits;
    const int fraction = code - (field << format.fraction_bits);
    double magnitude = std::ldexp(fraction + (field > 0 ? 1 << format.fraction_bits : 0),
                                  std::max(field, 1) - format.bias - format.fraction_bits);
    if (code >= format.infinity()) {
        magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    }
    return (bits & 0x8000) == 0 ? magnitude : -magnitude;
}

/// Decodes every 16-bit value into a table, since references read each element many times.
std::vector<double> all_values(DataType type) {
    std::vector<double> values(1 << 16);
    for (size_t bits = 0; bits < values.size(); ++bits) {
        values[bits] = decode(static_cast<uint16_t>(bits), format_of(type));
    }
    return values;
}

uint16_t encode(double value, const Format& format) {
    const double magnitude = std::abs(value);
    int code = format.infinity() + (std::isnan(value) ? 1 << (format.fraction_bits - 1) : 0);
    if (std::isfinite(value)) {
        const int exponent = format.exponent(magnitude);
        // The significand's leading bit adds one to the exponent's field, as does a carry from rounding.
        const auto significand =
            static_cast<int>(std::nearbyint(std::ldexp(magnitude, format.fraction_bits - exponent)));
        code = std::min(code, ((exponent + format.bias - 1) << format.fraction_bits) + significand);
    }
    return static_cast<uint16_t>(code | (std::signbit(value) ? 0x8000 : 0));
}

}  // namespace

HostTensor::HostTensor(DataType type, const Dims& shape)
    : type_(type), shape_(shape), size_(shape.elements()), lines_(size_ * size_of(type) / sizeof(Line) + 1) {}

double HostTensor::get_other(int64_t index) const {
    if (type_ == DataType::f64) {
        return reinterpret_cast<const double*>(lines_.data())[index];
    }
    static const std::vector<double> f16 = all_values(DataType::f16);
    static const std::vector<double> bf16 = all_values(DataType::bf16);
    return (type_ == DataType::f16 ? f16 : bf16)[reinterpret_cast<const uint16_t*>(lines_.data())[index]];
}

void HostTensor::set(int64_t index, double value) {
    if (type_ == DataType::f32) {
        reinterpret_cast<float*>(lines_.data())[index] = static_cast<float>(value);
    } else if (type_ == DataType::f64) {
        reinterpret_cast<double*>(lines_.data())[index] = value;
    } else {
        reinterpret_cast<uint16_t*>(lines_.data())[index] = encode(value, format_of(type_));
    }
}

double decode_f16(uint16_t bits) {
    return decode(bits, format_of(DataType::f16));
}

double largest_finite(DataType type) {
    const Format format = format_of(type);
    return std::ldexp(2 - std::ldexp(1, -format.fraction_bits), format.bias);
}

double rounding_error(DataType type, double value) {
    const Format format = format_of(type);
    return std::ldexp(0.5, format.exponent(std::abs(value)) - format.fraction_bits);
}

}  // namespace saltern::reference
