#include "runtime/convolution/winograd/tiling.h"

namespace saltern::convolution::winograd {

using namespace detail;

Range TiledAxis::positions(const Range& targets) const {
    if (!scatters_) {
        return targets;
    }
    const int64_t first = (targets.begin + axis_.pad) / axis_.stride;
    return {first, (targets.begin + targets.count - 1 + axis_.pad) / axis_.stride - first + 1};
}

int64_t TiledAxis::tiles(int64_t positions) const {
    return positions / cell() * residues() + std::min(positions % cell(), residues());
}

Range TiledAxis::sources(int64_t first_position, int64_t phase) const {
    if (scatters_) {
        return {.begin = first_position - (parts() * filtering_.taps - 1) * residues(), .step = residues()};
    }
    return {.begin = first_position * axis_.stride + phase - axis_.pad, .step = axis_.stride * residues()};
}

Range TiledAxis::targets(int64_t first_position, int64_t phase) const {
    return {.begin = scatters_ ? first_position * axis_.stride + phase - axis_.pad : first_position,
            .step = target_phases() * residues()};
}

Range TiledAxis::taps(int64_t phase) const {
    if (scatters_) {
        return {.begin = (parts() * filtering_.taps - 1) * axis_.stride + phase, .step = -axis_.stride};
    }
    return {.begin = phase, .step = axis_.stride};
}

Tiling::Tiling(const Spec& spec, const TileShape& its_shape) : shape(&its_shape) {
    const auto dense_taps = [&](int axis) {
        return ceil_div(spec.axes.at(axis).kernel, spec.axes.at(axis).stride);
    };
    main_axis = shape->axes == 1 ? std::ranges::max({2, 1, 0}, {}, dense_taps) : 2;
    Filtering along = shape->along;
    if (spec.role() == Role::weights) {
        std::swap(along.outputs, along.taps);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const bool filters = axis == main_axis || (shape->axes == 2 && axis == 1);
        axes.at(axis) = {spec.axes.at(axis), spec.role() == Role::scatter, filters ? along : Filtering{}};
    }
}

bool Tiling::fits(const Spec& spec, const TileShape& shape, int lanes) {
    // Each phase and each residue costs a call for every piece.
    constexpr int64_t longest_step = 64;
    const Tiling tiling(spec, shape);
    for (int index = 0; index < 3; ++index) {
        const Axis& axis = spec.axes.at(index);
        const TiledAxis& tiled = tiling.axes.at(index);
        if (std::min(axis.stride, tiled.residues()) > 1 ||
            std::max(axis.stride, tiled.residues()) > longest_step ||
            (tiled.parts() > 1 && !tiled.filtering().takes_parts())) {
            return false;
        }
    }
    if (spec.role() == Role::weights) {
        return spec.groups == 1 && spec.small_channels >= lanes;
    }
    return spec.groups == 1 ||
           tiling.total(&TiledAxis::source_phases) * tiling.total(&TiledAxis::target_phases) == 1;
}

}  // namespace saltern::convolution::winograd
