#include "generators/common/epilogue.h"

#include "generators/common/storage.h"
#include "generators/lowering/expressions.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using Kind = Activation::Kind;

/// Halide's tanh is a scalar library call, but its exp is a vectorised polynomial.
Expr smooth(const Expr& z, const Expr& is_tanh) {
    const Expr logistic = 1.0F / (1.0F + exp(clamp(select(is_tanh, -2.0F, -1.0F) * z, -80.0F, 80.0F)));
    // Near zero, 2 * logistic - 1 cancels, so a series takes over. At 0.3 both are good to 3e-7.
    const Expr z2 = z * z;
    const Expr series =
        z + z * z2 * (-1.0F / 3 + z2 * (2.0F / 15 + z2 * (-17.0F / 315 + z2 * (62.0F / 2835))));
    return select(!is_tanh, logistic, abs(z) < 0.3F, series, 2.0F * logistic - 1.0F);
}

Expr is_smooth(const Epilogue& epilogue) {
    return epilogue.is(Kind::tanh) || epilogue.is(Kind::sigmoid);
}

Expr leaks(const Epilogue& epilogue) {
    return epilogue.is(Kind::leaky_relu) || epilogue.is(Kind::prelu);
}

Expr is_piecewise(const Epilogue& epilogue) {
    return leaks(epilogue) || epilogue.is(Kind::relu) || epilogue.is(Kind::relux);
}

Expr piecewise(const Epilogue& epilogue, const Expr& z, const Expr& channel_slope) {
    const Expr slope = select(epilogue.is(Kind::prelu), channel_slope, epilogue.slope);
    const Expr below_zero = select(leaks(epilogue), z * slope, 0.0F);
    const Expr above_zero = select(epilogue.is(Kind::relux), min(z, epilogue.limit), z);
    return select(z < 0, below_zero, above_zero);
}

/// The bits of `activated`, unless `z` is NaN, which a comparison or a clamp would lose.
Expr bits_keeping_nan(const Expr& z, const Expr& activated) {
    return select(is_nan_bits(z), reinterpret<uint32_t>(z), reinterpret<uint32_t>(activated));
}

/// Applies the activation in an update over a one-point domain, which the condition includes or excludes.
/// That compiles to one branch around a whole tile.
void update_if(Func& result, const Expr& condition, const Expr& activated, const std::string& name) {
    if (is_never(condition)) {
        return;
    }
    RDom once(0, 1, name);
    once.where(condition);
    // Halide only loops over a domain that the update mentions, so this adds `once.x`, which is always 0.
    const std::vector<Var> vars = result.args();
    result(vars) = reinterpret<float>(bits_keeping_nan(result(vars), activated) + cast<uint32_t>(once.x));
}

}  // namespace

Expr Epilogue::of(const Expr& z, const Expr& channel_slope) const {
    if (is_always(is(Kind::none))) {
        return z;
    }
    const Expr activated =
        is_always(is_smooth(*this)) ? smooth(z, is(Kind::tanh)) : piecewise(*this, z, channel_slope);
    return reinterpret<float>(bits_keeping_nan(z, activated));
}

void Epilogue::apply(Func& result, const Expr& channel_slope) const {
    const Expr z = result(result.args());
    update_if(result, is_piecewise(*this), piecewise(*this, z, channel_slope), "piecewise");
    update_if(result, is_smooth(*this), smooth(z, is(Kind::tanh)), "smooth");
}

}  // namespace saltern::generators
