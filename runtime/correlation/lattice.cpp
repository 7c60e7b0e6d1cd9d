#include <numeric>

#include "runtime/correlation/spec.h"

namespace saltern::correlation {
namespace {

int64_t lattice_pitch(const Axis& axis) {
    return axis.window == 1 ? axis.stride : std::gcd(axis.stride, axis.dilation);
}

}  // namespace

int64_t interleave(const Axis& axis) {
    return axis.count == 1 ? 1 : lattice_pitch(axis) / std::gcd(lattice_pitch(axis), axis.step);
}

detail::Range live_positions(const Axis& axis, Metric metric) {
    if (metric == Metric::product) {
        return {0, axis.input};
    }
    const int64_t begin = std::min<int64_t>(-(axis.first + (axis.count - 1) * axis.step), 0);
    return {begin, axis.input + std::max<int64_t>(-axis.first, 0) - begin};
}

Axis on_lattice(const Axis& axis) {
    Axis lattice = axis;
    lattice.pitch = lattice_pitch(axis);
    lattice.stride = axis.stride / lattice.pitch;
    lattice.dilation = axis.window == 1 ? 1 : axis.dilation / lattice.pitch;
    lattice.step = axis.count == 1 ? 1 : axis.step * interleave(axis) / lattice.pitch;
    return lattice;
}

}  // namespace saltern::correlation
