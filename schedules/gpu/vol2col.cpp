#include "schedules/gpu/vol2col.h"

#include "schedules/gpu/work_group.h"

namespace saltern::vol2col {

using namespace schedules;

void schedule_for_gpu(Stages& stages, const Variant& variant, const detail::TargetInfo& target) {
    const WorkGroup group{target.lanes, variant.group_y};
    if (stages.sums.defined()) {
        group.cover_rows(stages.output, 1);
        stages.sums.compute_at(stages.output, group.row).update().never_partition_all();
    } else {
        group.cover_rows(stages.output, std::max(1, 32 / variant.group_y), 4);
    }
}

}  // namespace saltern::vol2col
