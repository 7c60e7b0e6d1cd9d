#include "schedules/convolution.h"

namespace saltern::convolution {

// These fit 64 registers and 16 KiB of local memory, and the last the smallest work-groups.

std::vector<NamedRecipe> recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"depthwise", "depthwise tile_m=4 group_y=4 min_fill=1"},
        {"product-2", "product tile_n=2 tile_m=8 group_y=4 min_fill=75"},
        {"general", "product tile_m=8 group_y=2"},
    };
}

}  // namespace saltern::convolution
