#include "runtime/convolution/phases.h"

#include <numeric>

namespace saltern::convolution {

using namespace detail;

AxisMapping::AxisMapping(const Axis& axis, Kind kind)
    : axis_(axis),
      kind_(kind),
      common_(std::gcd(axis.stride, axis.dilation)),
      inverse_(inverse_modulo(axis.dilation / common_, axis.stride / common_)) {}

int64_t AxisMapping::taps() const {
    return kind_ == Kind::folded ? ceil_div(axis_.kernel, axis_.stride) : axis_.kernel;
}

AxisMapping AxisMapping::in_cells(int64_t periods) const {
    AxisMapping mapping = *this;
    mapping.periods_per_cell_ = periods;
    return mapping;
}

int64_t AxisMapping::halo() const {
    return (axis_.span() - 1) / axis_.stride * period();
}

int64_t AxisMapping::phases(int64_t count) const {
    return kind_ == Kind::scatter ? std::min(count, axis_.stride) : 1;
}

Phase AxisMapping::unclipped_phase(const Range& targets, int64_t index) const {
    const auto& [small, large, kernel, stride, dilation, pad] = axis_;
    if (kind_ == Kind::gather) {
        return {targets, {0, kernel}, targets.begin * stride - pad, stride, dilation};
    }
    // In a scatter later taps come from earlier sources. Taking them backwards reads the source forwards.
    const int64_t uncropped = targets.begin + index + pad;
    if (kind_ == Kind::folded) {
        const int64_t first = uncropped / stride;
        const int64_t count = (uncropped + targets.count - 1) / stride - first + 1;
        return {{first * stride - pad, count, stride}, {taps() - 1, taps(), -1}, first - (taps() - 1)};
    }
    const Range own = {targets.begin + index, ceil_div(targets.count - index, stride), stride};
    const int64_t step = stride / common_;
    const int64_t first = uncropped / common_ % step * inverse_ % step;
    if (uncropped % common_ != 0 || first >= kernel) {
        return {own, {0, 0}};
    }
    const int64_t count = ceil_div(kernel - first, step);
    const int64_t last = first + (count - 1) * step;
    return {own, {last, count, -step}, (uncropped - last * dilation) / stride, 1, dilation / common_};
}

Phase AxisMapping::phase(const Range& targets, int64_t index) const {
    return clipped(unclipped_phase(targets, index));
}

Phase AxisMapping::run_from(const Phase& phase, int64_t index) const {
    Phase run = phase;
    run.source += index * phase.stride;
    run.targets = {phase.targets.begin + index * phase.targets.step, phase.targets.count - index,
                   phase.targets.step};
    // The run ends when the last tap before the source enters it, or the last tap before its end leaves it.
    for (const int64_t edge : {int64_t{0}, sources()}) {
        const int64_t tap = std::min(floor_div(edge - 1 - run.source, phase.tap_step), phase.taps.count - 1);
        if (tap >= 0) {
            run.targets.count =
                std::min(run.targets.count, ceil_div(edge - run.source - tap * phase.tap_step, phase.stride));
        }
    }
    return clipped(run);
}

Phase AxisMapping::clipped(Phase phase) const {
    const int64_t at_last_target = phase.source + (phase.targets.count - 1) * phase.stride;
    const int64_t begin = std::max<int64_t>(-floor_div(at_last_target, phase.tap_step), 0);
    const int64_t end =
        std::min(floor_div(sources() - 1 - phase.source, phase.tap_step) + 1, phase.taps.count);
    if (begin >= end) {
        return {phase.targets, {0, 0}};
    }
    phase.source += begin * phase.tap_step;
    phase.taps = {phase.taps.begin + begin * phase.taps.step, end - begin, phase.taps.step};
    return phase;
}

Range AxisMapping::window(const Range& targets) const {
    int64_t begin = std::numeric_limits<int64_t>::max();
    int64_t end = 0;
    for (int64_t index = 0; index < phases(targets.count); ++index) {
        if (const auto [own, taps, source, stride, tap_step] = phase(targets, index); taps.count > 0) {
            begin = std::min(begin, source);
            end = std::max(end, source + (own.count - 1) * stride + (taps.count - 1) * tap_step + 1);
        }
    }
    return begin < end ? Range{begin, end - begin} : Range{0, 1};
}

Range AxisMapping::inner_window(const Range& targets) const {
    const Range padded = window(targets);
    const int64_t begin = std::clamp<int64_t>(padded.begin, 0, sources() - 1);
    return {begin, std::clamp(padded.begin + padded.count, begin + 1, sources()) - begin};
}

int64_t AxisMapping::widest_window(int64_t count) const {
    const bool gather = kind_ == Kind::gather;
    const int64_t moved = gather ? (count - 1) * axis_.stride : ceil_div(count - 1, axis_.stride);
    const int64_t reached = gather ? axis_.span() : ceil_div(axis_.span(), axis_.stride);
    return moved + std::min(reached, sources() + moved);
}

}  // namespace saltern::convolution
