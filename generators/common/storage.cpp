#include "generators/common/storage.h"

namespace saltern::generators {
namespace {

using namespace Halide;

constexpr int f32_magnitude = 0x7fffffff;
constexpr int f32_infinity = 0x7f800000;
constexpr int f16_infinity = 0x7c00;
constexpr int f16_smallest_normal = 0x0400;
constexpr int rebias = (127 - 15) << 23;  // From f16's exponent bias to f32's.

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

Expr widen(const Expr& stored, DataType type) {
    if (type == DataType::bf16) {
        return reinterpret<float>(cast<uint32_t>(stored) << 16);
    }
    return type == DataType::f16 ? f16_to_f32(stored) : stored;
}

Expr narrow(const Expr& value, DataType type) {
    if (type == DataType::bf16) {
        return f32_to_bf16(value);
    }
    return type == DataType::f16 ? f32_to_f16(value) : value;
}

Expr is_nan_bits(const Expr& value) {
    return (reinterpret<uint32_t>(value) & f32_magnitude) > f32_infinity;
}

Expr load_if(const Expr& condition, const Expr& element) {
    using Internal::Call;
    // This intrinsic vectorises to one masked load, where BoundaryConditions would gather lane by lane.
    const Expr load =
        Call::make(element.type(), Call::if_then_else, {condition, element}, Call::PureIntrinsic);
    return select(condition, load, cast(element.type(), 0));
}

Expr opaque(const Expr& condition) {
    // Halide cannot solve for a count of bits, and LLVM removes it.
    return popcount(select(condition, 1, 0)) != 0;
}

Expr store_if(const Expr& condition, const Expr& value) {
    return is_const_one(condition) ? value : select(opaque(condition), value, undef(value.type()));
}

Func zero_padded(const Func& tensor, const Expr& width, const Expr& height) {
    const Var x("x");
    const Var y("y");
    const Expr element = tensor(Internal::promise_clamped(x, 0, width - 1), clamp(y, 0, height - 1), _);
    const Expr in_row = load_if(likely(x >= 0 && x < width), element);
    Func padded(tensor.name() + "_padded");
    padded(x, y, _) = select(y >= 0 && y < height, in_row, 0.0F);
    return padded;
}

}  // namespace saltern::generators
