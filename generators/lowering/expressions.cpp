#include "generators/lowering/expressions.h"

namespace saltern::generators {

using namespace Halide;

namespace {

/// The popcount hides the condition from Halide's solver, and LLVM then optimises it away.
Expr bit_of(const Expr& condition) {
    return popcount(select(condition, 1, 0));
}

}  // namespace

Expr simplified(const Expr& value) {
    return Internal::simplify(value);
}

std::optional<int> constant_value(const Expr& value) {
    const std::optional<int64_t> constant = Internal::as_const_int(simplified(value));
    return constant ? std::optional(static_cast<int>(*constant)) : std::nullopt;
}

bool is_always(const Expr& condition) {
    return Internal::is_const_one(simplified(condition));
}

bool is_never(const Expr& condition) {
    return Internal::is_const_zero(simplified(condition));
}

Expr promised_within(const Expr& index, const Expr& first, const Expr& last) {
    return Internal::promise_clamped(index, first, last);
}

Expr load_if(const Expr& condition, const Expr& element) {
    using Internal::Call;
    const Expr load =
        Call::make(element.type(), Call::if_then_else, {condition, element}, Call::PureIntrinsic);
    return select(condition, load, cast(element.type(), 0));
}

Expr opaque(const Expr& condition) {
    return bit_of(condition) != 0;
}

Expr for_a_condition(const ImageParam& input, const std::vector<Expr>& indices) {
    return Internal::Call::make(input.parameter(), indices);
}

Expr store_if(const Expr& condition, const Expr& value) {
    return Internal::is_const_one(condition) ? value : select(opaque(condition), value, undef(value.type()));
}

Expr one_if(const Expr& condition) {
    return is_always(condition) ? 1.0F : cast<float>(bit_of(condition));
}

}  // namespace saltern::generators
