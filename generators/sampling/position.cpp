#include "generators/sampling/position.h"

#include <bit>

#include "generators/common/storage.h"
#include "runtime/sampling/contract.h"

namespace saltern::sampling {

using namespace Halide;

Expr Position::weight(const Expr& step) const {
    return select(step == 0, 1 - fraction, fraction);
}

Expr Position::origin(const Expr& window, const Expr& extent) const {
    return cast<float>(clamp(whole, -window, extent) + window);
}

Position position_of(const Expr& coordinate, const Expr& scale) {
    // Halide assumes that floats are finite, and could drop a clamp of one that is not. So this tests the
    // bits.
    constexpr float vast = 0x1p60F;
    const Expr bits = reinterpret<int32_t>(coordinate);
    const int vast_bits = std::bit_cast<int32_t>(vast);
    const Expr finite = reinterpret<float>(select((bits & INT32_MAX) < vast_bits, bits, vast_bits));

    constexpr auto outside = static_cast<float>(4 * longest_side);
    const Expr near = clamp(finite * scale, -outside, outside);
    const Expr truncated = cast<int>(near);  // The x86 baseline has no instruction for floor().
    const Expr whole = truncated - select(cast<float>(truncated) > near, 1, 0);
    return {whole, generators::or_nan_of(coordinate, near - cast<float>(whole))};
}

void hold_in(Func& stage, const std::vector<Var>& axes, Position& across, Position& down) {
    stage(axes) = {across.whole, across.fraction, down.whole, down.fraction};
    across = {stage(axes)[0], stage(axes)[1]};
    down = {stage(axes)[2], stage(axes)[3]};
}

Expr bilinear(const Position& across, const Position& down, const AtCorners& pixel) {
    const auto row = [&](int j) { return across.weight(0) * pixel(0, j) + across.weight(1) * pixel(1, j); };
    return down.weight(0) * row(0) + down.weight(1) * row(1);
}

Slopes bilinear_slopes(const Position& across, const Position& down, const AtCorners& pixel) {
    return {across.weight(0) * (pixel(0, 1) - pixel(0, 0)) + across.weight(1) * (pixel(1, 1) - pixel(1, 0)),
            down.weight(0) * (pixel(1, 0) - pixel(0, 0)) + down.weight(1) * (pixel(1, 1) - pixel(0, 1))};
}

Expr pixel_or_zero(const generators::Tensor& image, const Expr& x, const Expr& y, std::vector<Expr> others) {
    const Expr& width = image.extents[0];
    const Expr& height = image.extents[1];
    others.insert(others.begin(), {max(min(x, width - 1), 0), max(min(y, height - 1), 0)});
    return select(x >= 0 && x < width && y >= 0 && y < height, image.elements(others), 0.0F);
}

}  // namespace saltern::sampling
