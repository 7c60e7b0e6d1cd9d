#include "generators/common/epilogue.h"

#include <numbers>
#include <span>

#include "generators/common/storage.h"
#include "generators/lowering/expressions.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using Kind = Activation::Kind;

// Halide compiles comparisons of floats as if none were NaN. So the piecewise kinds compare bits, in which a
// negative NaN lies above all other negative numbers, and a positive NaN above all positive ones.
constexpr int infinity_bits = 0x7f800000;
constexpr int negative_infinity_bits = -0x800000;

Expr bits_of(const Expr& z) {
    return reinterpret<int32_t>(z);
}

Expr rectified(const Expr& z) {
    return reinterpret<float>(select(bits_of(z) > negative_infinity_bits, bits_of(z), 0));
}

Expr capped(const Expr& z, const Expr& limit) {
    return reinterpret<float>(
        select(bits_of(z) > infinity_bits, bits_of(z), min(bits_of(z), bits_of(limit))));
}

Expr keeping_nan(const Expr& z, const Expr& activated) {
    return reinterpret<float>(select(is_nan_bits(z), bits_of(z), bits_of(activated)));
}

/// The coefficients are in rising order.
Expr polynomial(const Expr& x, const std::vector<float>& coefficients) {
    Expr value = coefficients.back();
    for (size_t power = coefficients.size() - 1; power-- > 0;) {
        value = value * x + coefficients[power];
    }
    return value;
}

/// Past this, exp would leave the normal numbers.
constexpr float widest_exponent = 80;

/// exp(-x), for an x within `widest_exponent`. Halide's exp spends half of its instructions on other
/// arguments.
Expr decay(const Expr& x) {
    // With the exponent's bias the number is positive, so a cast rounds it. Halide's floor takes half a
    // vector at a time on AVX-512.
    constexpr int bias = 127;
    const Expr exponent = cast<int32_t>(bias + 0.5F - x * std::numbers::log2e_v<float>);
    const Expr rest = cast<float>(bias - exponent) * std::numbers::ln2_v<float> - x;
    // This is fitted for the least relative error, which is 9.2e-8.
    const Expr near_one =
        polynomial(rest, {1, 0.999999702F, 0.499991477F, 0.166676372F, 0.0418981202F, 0.00829028897F});
    return near_one * reinterpret<float>(exponent << 23);
}

/// SiLU is z times the sigmoid. A gate that is shut gives zero, since with a tiny number the next layer's
/// products would be subnormal, and several times slower.
Expr by_logistic(const Expr& is_silu, const Expr& z) {
    return select(z < -widest_exponent, 0.0F,
                  select(is_silu, z, 1.0F) / (1.0F + decay(clamp(z, -widest_exponent, widest_exponent))));
}

/// The fraction is fitted for the least relative error up to 9, where tanh rounds to 1. It is good to 3.1e-7.
Expr rational_tanh(const Expr& z) {
    const Expr x = clamp(z, -9.0F, 9.0F);
    const Expr above = polynomial(x * x, {1, 0.133839667F, 3.49898008e-3F, 2.0660993e-5F, 1.34194371e-8F});
    const Expr below = polynomial(x * x, {1, 0.467172891F, 2.58901455e-2F, 3.29101196e-4F, 7.80457412e-7F});
    return clamp(x * above / below, -1.0F, 1.0F);
}

/// The normal distribution's tail is Abramowitz and Stegun's formula 26.2.17, which is good to 7.5e-8.
Expr gelu(const Expr& z) {
    const Expr distance = min(abs(z), 12.0F);
    const Expr t = 1.0F / (1.0F + 0.2316419F * distance);
    const Expr density = 0.39894228F * decay(0.5F * distance * distance);
    const Expr ratio =
        t * polynomial(t, {0.31938153F, -0.356563782F, 1.781477937F, -1.821255978F, 1.330274429F});
    return rectified(z) - distance * density * ratio;
}

/// What some kinds do to a value.
struct Step {
    std::string name;
    Expr applies;
    std::function<Expr(const Expr& z)> of;
};

std::vector<Step> steps_of(const Epilogue& epilogue, const Expr& channel_slope) {
    const auto is = [&](auto... kinds) { return (epilogue.is(kinds) || ...); };
    const Expr slope = select(is(Kind::prelu), channel_slope, epilogue.slope);
    return {{"rectify", is(Kind::relu, Kind::relux), rectified},
            {"cap", is(Kind::relux), [&](const Expr& z) { return capped(z, epilogue.limit); }},
            {"leak", is(Kind::leaky_relu, Kind::prelu),
             [slope](const Expr& z) { return select(bits_of(z) < 0, z * slope, z); }},
            {"logistic", is(Kind::sigmoid, Kind::silu),
             [&](const Expr& z) { return keeping_nan(z, by_logistic(epilogue.is(Kind::silu), z)); }},
            {"tanh", is(Kind::tanh), [](const Expr& z) { return keeping_nan(z, rational_tanh(z)); }},
            {"gelu", is(Kind::gelu), gelu},
            {"hard_swish", is(Kind::hard_swish),
             [](const Expr& z) { return z * clamp(z * (1.F / 6) + 0.5F, 0.0F, 1.0F); }}};
}

}  // namespace

void update_if(Func& result, const Expr& condition, const Expr& value, const std::string& name) {
    if (is_never(condition)) {
        return;
    }
    RDom once(0, 1, name);
    once.where(condition);
    // Halide only loops over a domain that the update mentions, so this adds `once.x`, which is always 0.
    const std::vector<Var> vars = result.args();
    result(vars) = reinterpret<float>(bits_of(value) + once.x);
}

Expr Epilogue::of(const Expr& z, const Expr& channel_slope) const {
    Expr value = z;
    for (const Step& step : steps_of(*this, channel_slope)) {
        value = is_always(step.applies) ? step.of(value) : value;
    }
    return value;
}

void Epilogue::apply(Func& result, const Expr& channel_slope) const {
    for (const Step& step : steps_of(*this, channel_slope)) {
        update_if(result, step.applies, step.of(result(result.args())), step.name);
    }
}

void Epilogue::apply_piecewise_linear(Func& result) const {
    constexpr size_t piecewise_steps = 3;
    const std::vector<Step> steps = steps_of(*this, slope);
    for (const Step& step : std::span(steps).first(piecewise_steps)) {
        update_if(result, step.applies, step.of(result(result.args())), step.name);
    }
}

}  // namespace saltern::generators
