#include "runtime/convolution/piecewise_sum.h"

namespace saltern::convolution {
namespace {

Pieces::Costs with_budget(Pieces::Costs costs, int64_t budget) {
    costs.budget = budget;
    return costs;
}

}  // namespace

// Each piece reads and writes all the sums, so the budget allows for twice as many elements.
PiecewiseSum::PiecewiseSum(const SweepSetup& setup, const AxisMappings& axes, Pieces::Costs costs,
                           int64_t sums)
    : pieces_(axes, with_budget(costs, setup.on_cpu() ? std::max(setup.threads * setup.cache(), 2 * sums)
                                                      : setup.piece_budget(0))),
      sums_(sums) {
    if (!setup.on_cpu() || setup.threads == 1 || sums > setup.cache()) {
        return;
    }
    Pieces own(axes, with_budget(costs, std::max(setup.cache(), 2 * sums)));
    own.share_among(setup.threads);
    if (own.count() >= setup.threads && setup.threads <= rows_per_sum &&
        own.elements() >= static_cast<double>(sums)) {
        pieces_ = own;
        sharers_ = setup.threads;
    }
}

double PiecewiseSum::scratch_elements(double piece) const {
    return sharers_ == 1 ? piece : static_cast<double>(sharers_) * (piece + static_cast<double>(sums_));
}

}  // namespace saltern::convolution
