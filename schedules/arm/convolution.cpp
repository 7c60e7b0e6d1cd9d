#include "schedules/convolution.h"

namespace saltern::convolution {

// A step of the sum needs a register for each of `tile_n` and for each of `tile_m`, beside the sums.

std::vector<NamedRecipe> recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"depthwise", "depthwise tile_n=4 tile_m=4 min_fill=1"},
        {"product-4", "product tile_n=4 tile_m=5 min_fill=80"},
        {"product-3", "product tile_n=3 tile_m=7 min_fill=80"},
        {"general", "product tile_m=10"},
    };
}

}  // namespace saltern::convolution
