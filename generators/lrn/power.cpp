#include "generators/lrn/power.h"

#include <ranges>

namespace saltern::lrn {
namespace {

using namespace Halide;

// Halide and LLVM assume that every float is finite, so infinities are tested and chosen by their bits.
const Expr infinity_bits = cast<uint32_t>(0x7f800000);
const Expr one_bits = cast<uint32_t>(0x3f800000);
const Expr zero_bits = cast<uint32_t>(0);

/// The coefficients start with the constant term. All polynomials in this file are Chebyshev fits.
Expr polynomial(const Expr& x, std::initializer_list<float> coefficients) {
    Expr sum;
    for (const float coefficient : std::views::reverse(coefficients)) {
        sum = sum.defined() ? coefficient + x * sum : coefficient;
    }
    return sum;
}

/// The value must lie between sqrt(1/2) and sqrt(2).
Expr log2_near_one(const Expr& value) {
    const Expr excess = value - 1.0F;
    return excess * polynomial(excess, {1.442695F, -0.72134745F, 0.48091075F, -0.36069328F, 0.28790325F,
                                        -0.23916988F, 0.21607822F, -0.20586188F, 0.12310968F});
}

/// Two to the power `whole + rest`, which may underflow or overflow.
Expr exp2_of_sum(const Expr& whole, const Expr& rest) {
    constexpr float past_any_exponent = 512;
    const Expr bounded = clamp(rest, -past_any_exponent, past_any_exponent);
    const Expr nearest =
        cast<int>(bounded + (past_any_exponent + 0.5F)) - static_cast<int>(past_any_exponent);
    const Expr near_one = polynomial(bounded - nearest, {1.0F, 0.6931472F, 0.2402265F, 0.05550357F,
                                                         0.009618083F, 0.0013390863F, 0.00015453163F});
    // Each half of the exponent makes a normal number, even where the whole would not. The first is added to
    // the bits. As a second factor, LLVM would multiply the two powers first, and then distribute an infinity
    // over the polynomial's terms, whose sum is NaN.
    const Expr exponent = clamp(whole + nearest, -250, 254);
    const Expr half = exponent >> 1;
    // Halide may regroup these sums so that they wrap, which is only defined for unsigned numbers.
    return reinterpret<float>(reinterpret<uint32_t>(near_one) + (cast<uint32_t>(half) << 23)) *
           reinterpret<float>(cast<uint32_t>(exponent - half + 127) << 23);
}

Expr any_power(const Expr& omega, const Expr& beta) {
    constexpr int root_of_half_bits = 0x3f3504f3;
    const Expr bits = reinterpret<uint32_t>(omega);
    const Expr exponent = reinterpret<int32_t>(bits - root_of_half_bits) >> 23;
    const Expr mantissa = reinterpret<float>(bits - (reinterpret<uint32_t>(exponent) << 23));

    // Beta times the exponent can pass 100, where a float has too few digits left for the fraction. So beta's
    // leading digits are multiplied in fixed point, which is exact.
    constexpr int unit = 1 << 15;
    const Expr leading = cast<int>(clamp(-beta, -255.0F, 255.0F) * unit);
    const Expr trailing = -beta - cast<float>(leading) / unit;
    const Expr product = leading * exponent;
    const Expr rest =
        cast<float>(product % unit) / unit + trailing * exponent - beta * log2_near_one(mantissa);
    const Expr power = exp2_of_sum(product / unit, rest);

    const Expr limit = select(beta > 0, zero_bits, beta < 0, infinity_bits, one_bits);
    return reinterpret<float>(
        select(bits < infinity_bits, reinterpret<uint32_t>(power), bits == infinity_bits, limit, bits));
}

/// This is good to 1e-6, and its operations are all pipelined, unlike square roots and divisions.
Expr inverse_three_quarters_power(const Expr& omega) {
    // A float's bits are nearly its logarithm, so this is omega^(-1/4) to within 3%.
    const Expr root = reinterpret<float>(0x4f581000 - (reinterpret<int32_t>(omega) >> 2));
    const Expr square = root * root;
    const Expr error = 1.0F - (omega * square) * square;
    // The polynomial is (1 - error)^(-3/4).
    const Expr power =
        square * root * polynomial(error, {1.0F, 0.74996048F, 0.65619040F, 0.61190498F, 0.57578188F});
    return reinterpret<float>(
        select(reinterpret<uint32_t>(omega) == infinity_bits, zero_bits, reinterpret<uint32_t>(power)));
}

}  // namespace

Expr is_three_quarters(const Expr& beta) {
    return beta == 0.75F;
}

Expr inverse_power(const Expr& omega, const Expr& beta) {
    return select(is_three_quarters(beta), inverse_three_quarters_power(omega), any_power(omega, beta));
}

}  // namespace saltern::lrn
