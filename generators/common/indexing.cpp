#include "generators/common/indexing.h"

#include <utility>

#include "generators/lowering/expressions.h"

namespace saltern::generators {

using namespace Halide;

Expr quotient(const Expr& number, const Reciprocal<Expr>& reciprocal) {
    const Expr product =
        cast<uint64_t>(cast<uint32_t>(number)) * cast<uint64_t>(reinterpret<uint32_t>(reciprocal.multiplier));
    return cast<int>(product >> cast<uint64_t>(reciprocal.shift));
}

Expr Digits::next(const Divisor<Expr>& extent) {
    const Expr count = std::exchange(rest_, quotient(rest_, extent.reciprocal));
    return count - rest_ * extent.value;
}

Expr within(const Expr& index, const Expr& extent) {
    return reinterpret<uint32_t>(index) < reinterpret<uint32_t>(extent);
}

Expr wrapping_sum(const Expr& base, const Expr& index, const Expr& step) {
    const auto bits = [](const Expr& number) { return cast<uint32_t>(number); };
    return reinterpret<int32_t>(bits(base) + bits(index) * bits(step));
}

Expr promised_inside(const Expr& index, const ImageParam& tensor, int dimension) {
    return promised_within(index, 0, tensor.dim(dimension).extent() - 1);
}

Expr read(const ImageParam& flat, const Expr& place) {
    return flat(promised_inside(place, flat, 0));
}

Expr at_most_last(const Expr& index, const ImageParam& tensor, int dimension) {
    return min(index, tensor.dim(dimension).extent() - 1);
}

Expr place_if(const Expr& condition, const Expr& place) {
    return select(condition, place, std::numeric_limits<int>::min());
}

Expr read_or_zero(const ImageParam& flat, const Expr& place) {
    return read_if(constant_condition(true), flat, place);
}

Expr read_if(const Expr& condition, const ImageParam& flat, const Expr& place) {
    return load_if(condition && within(place, flat.dim(0).extent()), read(flat, place));
}

void store_at(Func& output, const Expr& length, const Expr& place, const Expr& value) {
    output(Var("element")) = undef(value.type());
    output(promised_within(place, 0, length - 1)) = value;
    output.output_buffer().dim(0).set_extent(length);
}

}  // namespace saltern::generators
