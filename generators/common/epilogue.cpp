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

/// Halide's exp spends half of its instructions on arguments that a clamp has already ruled out.
Expr clamped_exp(const Expr& argument) {
    // The first part of ln 2 has so few bits that its multiples are exact.
    constexpr float ln2_head = 0.693359375F;
    constexpr auto ln2_tail = static_cast<float>(std::numbers::ln2 - ln2_head);
    const Expr x = clamp(argument, -widest_exponent, widest_exponent);
    const Expr octaves = floor(x * std::numbers::log2e_v<float> + 0.5F);
    const Expr rest = x - octaves * ln2_head - octaves * ln2_tail;
    const Expr near_one = polynomial(rest, {1, 1, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720});
    return reinterpret<float>(bits_of(near_one) + (cast<int32_t>(octaves) << 23));
}

/// tanh, sigmoid and SiLU share one exponential.
Expr by_logistic(const Epilogue& epilogue, const Expr& z) {
    const Expr is_tanh = epilogue.is(Kind::tanh);
    const Expr logistic = 1.0F / (1.0F + clamped_exp(select(is_tanh, -2.0F, -1.0F) * z));
    // Near zero, 2 * logistic - 1 cancels, so a series takes over. At 0.3 both are good to 3e-7.
    const Expr series = z * polynomial(z * z, {1, -1.F / 3, 2.F / 15, -17.F / 315, 62.F / 2835});
    return select(is_tanh, select(abs(z) < 0.3F, series, 2.0F * logistic - 1.0F),
                  select(epilogue.is(Kind::silu), max(z, -widest_exponent), 1.0F) * logistic);
}

/// The normal distribution's tail is Abramowitz and Stegun's formula 26.2.17, which is good to 7.5e-8.
Expr gelu(const Expr& z) {
    const Expr distance = min(abs(z), 12.0F);
    const Expr t = 1.0F / (1.0F + 0.2316419F * distance);
    const Expr density = 0.39894228F * clamped_exp(-0.5F * distance * distance);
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
            {"logistic", is(Kind::tanh, Kind::sigmoid, Kind::silu),
             [&](const Expr& z) { return keeping_nan(z, by_logistic(epilogue, z)); }},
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
