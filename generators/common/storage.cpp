#include "generators/common/storage.h"

namespace saltern::generators {
namespace {

using namespace Halide;

constexpr int f32_magnitude = 0x7fffffff;
constexpr int f32_infinity = 0x7f800000;
constexpr int f16_infinity = 0x7c00;
constexpr int f16_smallest_normal = 0x0400;
constexpr int rebias = (127 - 15) << 23;  // The difference between f32's exponent bias and f16's.

Expr f16_to_f32(const Expr& stored) {
    const Expr bits = cast<uint32_t>(stored);
    const Expr magnitude = cast<int32_t>(bits & 0x7fff);
    const Expr subnormal = reinterpret<int32_t>(cast<float>(magnitude) * 0x1p-24F);
    const Expr widened = select(magnitude < f16_smallest_normal, subnormal, magnitude < f16_infinity,
                                (magnitude << 13) + rebias, (magnitude << 13) | f32_infinity);
    return reinterpret<float>(cast<uint32_t>(widened) | ((bits & 0x8000) << 16));
}

Expr f32_to_f16(const Expr& value) {
    const Expr bits = reinterpret<uint32_t>(value);
    const Expr magnitude = bits & f32_magnitude;
    // Adding one half lines a subnormal's bits up at the bottom of an f32, rounded by the hardware.
    const Expr subnormal = reinterpret<uint32_t>(reinterpret<float>(magnitude) + 0.5F) - 0x3f000000;
    const Expr normal = (magnitude - rebias + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    const Expr narrowed =
        select(magnitude > f32_infinity, cast<uint32_t>(0x7e00),
               magnitude < rebias + (f16_smallest_normal << 13), subnormal, min(normal, f16_infinity));
    return cast<uint16_t>(narrowed | ((bits >> 16) & 0x8000));
}

Expr f32_to_bf16(const Expr& value) {
    const Expr bits = reinterpret<uint32_t>(value);
    const Expr rounded = bits + 0x7fff + ((bits >> 16) & 1);
    return cast<uint16_t>(select((bits & f32_magnitude) > f32_infinity, bits | 0x400000, rounded) >> 16);
}

}  // namespace

Type storage_type(DataType type) {
    return size_of(type) == 2 ? UInt(16) : Float(8 * static_cast<int>(size_of(type)));
}

Expr Storage::widen(const Expr& stored) const {
    return is_bf16_.defined()
               ? select(is_bf16_, widen_from(DataType::bf16, stored), widen_from(DataType::f16, stored))
               : widen_from(type_, stored);
}

Expr Storage::narrow(const Expr& value) const {
    return is_bf16_.defined()
               ? select(is_bf16_, narrow_to(DataType::bf16, value), narrow_to(DataType::f16, value))
               : narrow_to(type_, value);
}

Expr Storage::widen_from(DataType type, const Expr& stored) const {
    switch (type) {
    case DataType::bf16:
        return reinterpret<float>(cast<uint32_t>(stored) << 16);
    case DataType::f16:
        return by_instruction_ ? cast<float>(reinterpret<float16_t>(stored)) : f16_to_f32(stored);
    default:
        return stored;
    }
}

Expr Storage::narrow_to(DataType type, const Expr& value) const {
    switch (type) {
    case DataType::bf16:
        return f32_to_bf16(value);
    case DataType::f16:
        return by_instruction_ ? reinterpret<uint16_t>(cast<float16_t>(value)) : f32_to_f16(value);
    default:
        return value;
    }
}

Expr is_nan_bits(const Expr& value) {
    return (reinterpret<uint32_t>(value) & f32_magnitude) > f32_infinity;
}

Expr or_nan_of(const Expr& tested, const Expr& value) {
    return reinterpret<float>(reinterpret<int32_t>(value) | select(is_nan_bits(tested), -1, 0));
}

}  // namespace saltern::generators
