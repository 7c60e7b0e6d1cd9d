#pragma once

// Which positions of a source feed which of a target, along one axis.

#include "runtime/convolution/spec.h"
#include "runtime/problem/range.h"

namespace saltern::convolution {

using detail::Range;

/// Target positions that share their taps. The i-th target is the sum over t of the t-th tap times the source
/// at `source + i * stride + t * tap_step`.
struct Phase {
    Range targets;
    Range taps;
    int64_t source = 0;
    int64_t stride = 1;
    int64_t tap_step = 1;
};

/// Maps target positions along one axis to their taps and source positions.
class AxisMapping {
public:
    enum class Kind {
        gather,
        scatter,
        folded,  ///< A scatter whose targets and taps are grouped a stride at a time.
    };

    AxisMapping() = default;
    AxisMapping(const Axis& axis, Kind kind);

    [[nodiscard]] int64_t sources() const { return kind_ == Kind::gather ? axis_.large : axis_.small; }
    [[nodiscard]] int64_t targets() const { return kind_ == Kind::gather ? axis_.small : axis_.large; }
    [[nodiscard]] int64_t taps() const;

    /// Returns how many target positions a scatter has for each source position, or 1 for a gather.
    [[nodiscard]] int64_t period() const { return kind_ == Kind::gather ? 1 : axis_.stride; }

    /// Pieces are best cut into whole cells of `cell()` targets, of which the first starts `lead()` before
    /// the axis does. `in_cells` makes a cell that many periods.
    [[nodiscard]] int64_t cell() const { return periods_per_cell_ * period(); }
    [[nodiscard]] int64_t lead() const {
        return kind_ == Kind::folded || periods_per_cell_ > 1 ? axis_.pad % period() : 0;
    }
    [[nodiscard]] AxisMapping in_cells(int64_t periods) const;

    /// The width of the halo that neighbouring pieces both read, in target positions.
    [[nodiscard]] int64_t halo() const;

    /// How many phases cover that many adjacent target positions.
    [[nodiscard]] int64_t phases(int64_t count) const;

    /// A folded phase may overhang `targets`.
    [[nodiscard]] Phase unclipped_phase(const Range& targets, int64_t index) const;

    /// The same without the taps that only meet padding.
    [[nodiscard]] Phase phase(const Range& targets, int64_t index) const;

    /// Returns the targets of a phase, from that index on, that meet the source with the same taps. So they
    /// read no padding.
    [[nodiscard]] Phase run_from(const Phase& phase, int64_t index) const;

    /// The source positions that `targets` read, padding included.
    [[nodiscard]] Range window(const Range& targets) const;

    /// The same without the padding, though never empty.
    [[nodiscard]] Range inner_window(const Range& targets) const;

    /// A bound on the window of that many positions, wherever they are.
    [[nodiscard]] int64_t widest_window(int64_t count) const;

private:
    [[nodiscard]] Phase clipped(Phase phase) const;

    Axis axis_;
    Kind kind_ = Kind::gather;
    int64_t periods_per_cell_ = 1;
    int64_t common_ = 1;   // The stride's and the dilation's greatest common divisor.
    int64_t inverse_ = 0;  // The inverse of dilation / common_, modulo stride / common_.
};

/// Returns a mapping in which each position is its own source.
inline AxisMapping identity_axis(int64_t extent) {
    return {{.small = extent, .large = extent}, AxisMapping::Kind::gather};
}

}  // namespace saltern::convolution
