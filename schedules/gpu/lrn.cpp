#include "schedules/gpu/lrn.h"

#include "schedules/gpu/work_group.h"

namespace saltern::lrn {

using namespace Halide;
using namespace schedules;

void schedule_for_gpu(Stages& stages, const Variant& variant, const detail::TargetInfo& target) {
    auto& [vars, window, values, squares, terms, shares, share_sums, output, cases] = stages;
    const WorkGroup group{variant.lanes(target), variant.group_y};
    const auto launch = [&](const Func& stage, Func sums) {
        group.cover_rows(stage, 4);
        sums.compute_at(stage, group.row).update().never_partition_all();
    };
    if (terms.defined()) {
        // The terms get their own launch, or each one's window would be summed again for each neighbour.
        launch(terms.compute_root(), squares);
        launch(output, share_sums);
    } else {
        launch(output, squares);
    }
}

}  // namespace saltern::lrn
