#include "generators/common/epilogue.h"

#include "generators/common/storage.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using Kind = Activation::Kind;

/// Halide's tanh is a scalar library call, but its exp is a vectorised polynomial.
Expr smooth(const Expr& z, const Expr& is_tanh) {
    const Expr logistic = 1.0F / (1.0F + exp(clamp(select(is_tanh, -2.0F, -1.0F) * z, -80.0F, 80.0F)));
    // Near zero, 2 * logistic - 1 cancels. At 0.3 this series and that are both good to 3e-7.
    const Expr z2 = z * z;
    const Expr series =
        z + z * z2 * (-1.0F / 3 + z2 * (2.0F / 15 + z2 * (-17.0F / 315 + z2 * (62.0F / 2835))));
    return select(!is_tanh, logistic, abs(z) < 0.3F, series, 2.0F * logistic - 1.0F);
}

void update_if(Func& result, const Expr& condition, const Expr& value, const std::string& name) {
    if (Internal::can_prove(!condition)) {
        return;
    }
    RDom once(0, 1, name);
    once.where(condition);
    const std::vector<Var> vars = result.args();
    const Expr z = result(vars);
    const Expr bits = select(is_nan_bits(z), reinterpret<uint32_t>(z), reinterpret<uint32_t>(value));
    result(vars) = reinterpret<float>(bits + cast<uint32_t>(once.x));  // `once.x` is 0; it ties in the test.
}

}  // namespace

void Epilogue::apply(Func& result, const Expr& channel_slope) const {
    const Expr z = result(result.args());
    const Expr leaks = is(Kind::leaky_relu) || is(Kind::prelu);
    const Expr below_zero = select(leaks, z * select(is(Kind::prelu), channel_slope, slope), 0.0F);
    const Expr above_zero = select(is(Kind::relux), min(z, limit), z);
    update_if(result, leaks || is(Kind::relu) || is(Kind::relux), select(z < 0, below_zero, above_zero),
              "piecewise");
    update_if(result, is(Kind::tanh) || is(Kind::sigmoid), smooth(z, is(Kind::tanh)), "smooth");
}

}  // namespace saltern::generators
