#pragma once

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/kernels.h"
#include "runtime/convolution/pieces.h"
#include "runtime/core/scratch.h"

namespace saltern::convolution {

/// Adds up what each piece of an image gives to the weights' gradient, in an order that repeats. If the sums
/// are few, each thread takes pieces of its own into sums of its own, and those are added at the end.
class PiecewiseSum {
public:
    /// `costs` need no budget.
    PiecewiseSum(const SweepSetup& setup, const AxisMappings& axes, Pieces::Costs costs, int64_t sums);

    [[nodiscard]] const Pieces& pieces() const { return pieces_; }

    /// The scratch beside the sums themselves, if a piece needs that many elements.
    [[nodiscard]] double scratch_elements(double piece) const;

    /// `add` takes the kernels, a piece, the flat sums, and whether it is the first to write them.
    template <typename Add>
    void into(const View& sums, detail::Run& run, const SweepSetup& setup, const Add& add) const {
        const Kernels kernels(run, setup, sharers_ > 1);
        const auto add_share = [&](int64_t sharer, const View& own) {
            const int64_t first = pieces_.count() * sharer / sharers_;
            for (int64_t index = first; index < pieces_.count() * (sharer + 1) / sharers_; ++index) {
                add(kernels, pieces_.at(index), own, index == first);
            }
        };
        if (pieces_.count() == 0) {
            kernels.zero(sums);
        } else if (sharers_ == 1) {
            add_share(0, sums);
        } else {
            const detail::Scratch shares(run, {sharers_, sums_});
            run.for_each(sharers_, true, [&](int64_t sharer) {
                add_share(sharer, detail::at_index(shares.view(), 0, sharer));
            });
            kernels.add_rows(detail::reshaped(shares.view(), {sharers_ * sums_}),
                             detail::reshaped(sums, {1, sums_}), 1);
        }
    }

private:
    Pieces pieces_;
    int64_t sums_;
    int64_t sharers_ = 1;
};

}  // namespace saltern::convolution
