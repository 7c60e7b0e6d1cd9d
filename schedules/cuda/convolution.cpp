#include "schedules/convolution.h"

namespace saltern::convolution {

// A thread reads `tile_n + tile_m` words of shared memory for each step of its tile. Not yet tuned on
// hardware.

std::vector<NamedRecipe> recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"depthwise", "depthwise tile_m=4 group_y=8 min_fill=1"},
        {"product-4", "product tile_n=4 tile_m=8 group_y=8 min_fill=75"},
        {"product-2", "product tile_n=2 tile_m=8 group_y=8 min_fill=75"},
        {"general", "product tile_m=8 group_y=4"},
    };
}

}  // namespace saltern::convolution
