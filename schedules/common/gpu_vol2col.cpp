// Each element of the result has one thread to write it. On the lattice, a warp's reads are adjacent at any
// stride.

#include "schedules/common/gpu.h"
#include "schedules/vol2col.h"

namespace saltern::vol2col {

using namespace schedules;

std::string_view stock_recipe(const detail::TargetInfo& target) {
    return target.name == "opencl" ? "rows group_y=2" : "rows group_y=8";
}

generators::Prefetches schedule(Stages& stages, const Recipe& recipe, const Task& /*task*/,
                                const detail::TargetInfo& target) {
    const Group group{target.lanes, recipe.group_y};
    if (stages.sums.defined()) {
        group.cover_rows(stages.output, 1);
        stages.sums.compute_at(stages.output, group.row).update().never_partition_all();
    } else {
        group.cover_rows(stages.output, std::max(1, 32 / recipe.group_y), 4);
    }
    return {};
}

}  // namespace saltern::vol2col
