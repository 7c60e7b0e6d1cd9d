#pragma once

// Which positions of a source feed which of a target, along one axis.

#include "runtime/convolution/spec.h"
#include "runtime/problem/range.h"

namespace saltern::convolution {

using detail::Range;

/// Target positions that share their taps. The i-th of them sums over t the source at
/// `source + i * stride + t * reach`, by the t-th of `taps`.
struct Phase {
    Range targets;
    Range taps;
    int64_t source = 0;
    int64_t stride = 1;
    int64_t reach = 1;
};

/// An axis as a pass walks it.
class Walk {
public:
    enum class Kind {
        gather,
        scatter,
        folded,  ///< A target position stands for a stride of them, and a tap for as many.
    };

    Walk() = default;
    Walk(const Axis& axis, Kind kind);

    [[nodiscard]] int64_t sources() const { return kind_ == Kind::gather ? axis_.large : axis_.small; }
    [[nodiscard]] int64_t targets() const { return kind_ == Kind::gather ? axis_.small : axis_.large; }
    [[nodiscard]] int64_t taps() const;

    /// Target positions for each source position, or 1.
    [[nodiscard]] int64_t period() const { return kind_ == Kind::gather ? 1 : axis_.stride; }

    /// How many target positions it takes to read as many new source positions as neighbours share.
    [[nodiscard]] int64_t overlap() const;

    /// How many phases cover that many adjacent target positions.
    [[nodiscard]] int64_t phases(int64_t count) const;

    /// Without the taps that only meet padding. A folded phase may overhang `targets`.
    [[nodiscard]] Phase phase(const Range& targets, int64_t index) const;

    /// The source positions that `targets` read, padding included.
    [[nodiscard]] Range window(const Range& targets) const;

    /// A bound on the window of that many positions, wherever they are.
    [[nodiscard]] int64_t widest_window(int64_t count) const;

private:
    [[nodiscard]] Phase whole_phase(const Range& targets, int64_t index) const;

    Axis axis_;
    Kind kind_ = Kind::gather;
    int64_t common_ = 1;   // The stride's and the dilation's greatest divisor.
    int64_t inverse_ = 0;  // Of the dilation, modulo the stride, both without that.
};

/// Each position is its own source.
inline Walk straight(int64_t extent) {
    return {{.small = extent, .large = extent}, Walk::Kind::gather};
}

}  // namespace saltern::convolution
