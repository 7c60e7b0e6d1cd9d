#pragma once

// A pass runs as pieces of its target. That bounds scratch, keeps indices within Halide's 32 bits, and leaves
// a piece in the cache from one phase to the next.

#include <array>

#include "runtime/convolution/phases.h"
#include "runtime/core/pieces.h"

namespace saltern::convolution {

/// Positions along the batch, z, y and x.
using Box = std::array<Range, 4>;
using AxisMappings = std::array<AxisMapping, 4>;

/// The phases of the whole target, each of which costs a call of a kernel.
double count_phases(const AxisMappings& axes);

/// Which of its taps a phase comes with.
enum class Taps {
    all,
    that_meet_the_source,  ///< At any of its targets.
    without_padding,       ///< The phase is cut into runs, whose targets meet the source with the same taps.
};

class Pieces {
public:
    /// These size the pieces. The budget counts elements.
    struct Costs {
        int64_t source_channels;
        int64_t target_channels;
        int64_t budget = 0;
        int64_t least_halos =
            1;  ///< Along each axis, a piece is at least this many times as long as its halo.
    };

    Pieces(const AxisMappings& axes, const Costs& costs);

    [[nodiscard]] const AxisMappings& axes() const { return axes_; }

    /// Cuts one axis further, if that can give each thread the same number of pieces.
    void share_among(int threads);

    [[nodiscard]] int64_t count() const;
    [[nodiscard]] Box at(int64_t index) const;

    /// These are upper bounds for any one piece.
    [[nodiscard]] int64_t longest(int axis) const { return cuts_.at(axis).longest(); }
    [[nodiscard]] double window_pixels() const;
    [[nodiscard]] double target_pixels() const;
    [[nodiscard]] double elements() const;

    [[nodiscard]] Box window(const Box& piece) const;
    [[nodiscard]] Box inner_window(const Box& piece) const;

    template <typename Visit>
    void for_each(Visit visit) const {
        for (int64_t index = 0; index < count(); ++index) {
            visit(at(index));
        }
    }

    template <typename Visit>
    void for_each_phase(const Box& piece, Taps taps, Visit visit) const {
        const auto along = [&](int axis, auto inner) {
            for (int64_t index = 0; index < axes_[axis].phases(piece[axis].count); ++index) {
                const Phase phase = taps == Taps::all ? axes_[axis].unclipped_phase(piece[axis], index)
                                                      : axes_[axis].phase(piece[axis], index);
                for (int64_t done = 0; done < phase.targets.count;) {
                    const Phase run =
                        taps == Taps::without_padding ? axes_[axis].run_from(phase, done) : phase;
                    inner(run);
                    done += run.targets.count;
                }
            }
        };
        const Phase batch = axes_[0].phase(piece[0], 0);
        along(1, [&](const Phase& z) {
            along(2, [&](const Phase& y) {
                along(3, [&](const Phase& x) { visit(std::array{batch, z, y, x}); });
            });
        });
    }

private:
    /// An axis as parts of whole cells, whose numbers differ by at most one.
    struct EvenCut {
        int64_t total = 0;
        int64_t cell = 1;
        int64_t lead = 0;
        int64_t parts = 1;

        [[nodiscard]] int64_t cells() const {
            return std::max<int64_t>(detail::ceil_div(total + lead, cell), 1);
        }
        [[nodiscard]] int64_t longest() const {
            return std::clamp<int64_t>(total, 1, detail::ceil_div(cells(), parts) * cell);
        }
        [[nodiscard]] int64_t begin(int64_t part) const {
            return std::clamp<int64_t>(cells() * part / parts * cell - lead, 0, total);
        }
    };

    /// Cuts the axes, outermost first, each into the fewest parts that bring a piece within the budget.
    void cut_to(int64_t budget, bool heed_halos);

    AxisMappings axes_;
    Costs costs_;
    std::array<EvenCut, 4> cuts_;
};

/// A piece is one thread's, so that it stays in that core's cache. With few pixels and many weights, all
/// threads work on the same piece instead, so that each reads only its share of the weights.
struct Sharing {
    Pieces pieces;
    bool one_for_each_thread;
};

/// Cuts up an image of [N, z, y, x, C] whose pixels do not depend on their neighbours.
Pieces whole_pixels(const Dims& image, int64_t budget);

}  // namespace saltern::convolution
