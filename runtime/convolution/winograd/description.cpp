// The stages' tensors, and what they cost.

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/winograd/front.h"

namespace saltern::convolution::winograd {

using namespace detail;

namespace {

ConstView as_it_is(const Spec& /*spec*/, ConstView view) {
    return view;
}

/// [N, C, y, x]
ConstView as_planes(const Spec& spec, ConstView view) {
    return without_axis(channels_first(view, spec.layout), 2);
}

/// U as [i, j, OC, C].
ConstView by_points(const Spec& spec, ConstView view) {
    return split_axis(view, 0, alpha_of(spec.tile));
}

/// V or M as [i, j, C, N, tile y, tile x].
ConstView by_points_and_tiles(const Spec& spec, ConstView view) {
    const Dims grid = spec.grid(spec.tile);
    const Dims steps = dense_strides(grid);
    ConstView tiles = without_axis(view, 2);
    for (int axis = 0; axis < grid.rank(); ++axis) {
        tiles = with_axis(tiles, 2 + axis, grid[axis], steps[axis] * view.strides[2]);
    }
    return by_points(spec, tiles);
}

double elements_of(const Operand<Spec>& operand) {
    return static_cast<double>(operand.tensor.shape.elements());
}

}  // namespace

Description<Spec> front_description(const Spec& spec, Description<Spec> convolution) {
    // If no tile is given, the count is for the largest, which needs the least arithmetic.
    const int tile = spec.tile != any_tile ? spec.tile : tile_sizes.back();
    const int64_t points = points_of(tile);
    if (spec.stage == WinogradStage::whole) {
        convolution.flops *= static_cast<double>(points) / (9 * tile * tile);
        convolution.bytes.reset();
        return convolution;
    }

    const int64_t tiles = spec.grid(tile).elements();
    const bool multiplies = spec.stage == WinogradStage::product;
    const Operand<Spec> x = {{"x", spec.large_shape()}, as_planes};
    const Operand<Spec> y = {{"y", spec.small_shape()}, as_planes};
    const Operand<Spec> weights = {{"weights", {spec.out_channels(), spec.in_channels(), 3, 3}}, as_it_is};
    const Operand<Spec> u = {{"u", {points, spec.out_channels(), spec.in_channels()}},
                             multiplies ? as_it_is : by_points};
    const Operand<Spec> v = {{"v", {points, spec.in_channels(), tiles}},
                             multiplies ? as_it_is : by_points_and_tiles};
    const Operand<Spec> m = {{"m", {points, spec.out_channels(), tiles}},
                             multiplies ? as_it_is : by_points_and_tiles};
    const auto stage = [&](std::vector<Operand<Spec>> inputs, const Operand<Spec>& output,
                           const Operand<Spec>& transformed, int64_t terms) {
        if (spec.bias) {
            inputs.push_back({{"bias", {spec.out_channels()}}, as_it_is});
        }
        if (spec.activation.kind == Activation::Kind::prelu) {
            inputs.push_back({{"slopes", {spec.out_channels()}}, as_it_is});
        }
        return Description<Spec>{.inputs = std::move(inputs),
                                 .outputs = {output},
                                 .flops = 2 * elements_of(transformed) * static_cast<double>(terms),
                                 .reals = convolution.reals,
                                 .largest_stage = elements_of(transformed)};
    };
    switch (spec.stage) {
    case WinogradStage::input:
        return stage({x}, v, v, tile);
    case WinogradStage::filter:
        return stage({weights}, u, u, 3);
    case WinogradStage::product:
        return stage({u, v}, m, m, spec.in_channels());
    default:
        return stage({m}, y, m, tile);
    }
}

}  // namespace saltern::convolution::winograd
