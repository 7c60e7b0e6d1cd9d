// A thread sums its own window. Its neighbours read the same values, so those come from the cache.

#include "schedules/common/gpu.h"
#include "schedules/lrn.h"

namespace saltern::lrn {

using namespace Halide;
using namespace schedules;

std::vector<NamedRecipe> recipes(const detail::TargetInfo& target) {
    if (target.name == "opencl") {
        return {{"blocks-16", "fused along=x block=16 group_y=4"},
                {"blocks-8", "fused along=x block=8 group_y=8"},
                {"general", "fused group_y=2"}};
    }
    return {{"planes", "fused along=y group_y=8"},
            {"rows", "fused along=x group_y=8"},
            {"blocks-16", "fused along=x block=16 group_y=16"},
            {"blocks-8", "fused along=x block=8 group_y=16"},
            {"general", "fused group_y=8"}};
}

bool takes_bf16(const detail::TargetInfo& /*target*/) {
    return false;
}

generators::Prefetches schedule(Stages& stages, const Recipe& recipe, const PerAxis& /*task*/,
                                const detail::TargetInfo& target) {
    auto& [vars, window, values, squares, terms, shares, shared, output, cases] = stages;
    const Group group{vector_lanes(recipe, target), recipe.group_y};
    const auto launch = [&](const Func& stage, Func sums) {
        group.cover_rows(stage, 4);
        sums.compute_at(stage, group.row).update().never_partition_all();
    };
    if (terms.defined()) {
        // Otherwise each term's own window would be summed again for each neighbour.
        launch(terms.compute_root(), squares);
        launch(output, shared);
    } else {
        launch(output, squares);
    }
    return {};
}

}  // namespace saltern::lrn
