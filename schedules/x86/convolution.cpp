#include "schedules/convolution.h"

namespace saltern::convolution {

// A step of the sum loads a vector for each of `tile_n` and a value for each of `tile_m`, whose address also
// takes a general register. Without fused multiply-adds, the baseline needs spare registers for its products.

std::vector<NamedRecipe> recipes(const detail::TargetInfo& target) {
    if (target.registers == 32) {
        return {
            {"depthwise-4", "depthwise tile_n=4 tile_m=6 min_fill=70"},
            {"depthwise-1", "depthwise tile_m=8 min_fill=1"},
            {"product-4", "product tile_n=4 tile_m=6 min_fill=85"},
            {"product-3", "product tile_n=3 tile_m=8 min_fill=85"},
            {"product-2", "product tile_n=2 tile_m=10 min_fill=80"},
            {"general", "product tile_m=10"},
        };
    }
    if (target.isa == Isa::avx2) {
        return {
            {"depthwise", "depthwise tile_n=2 tile_m=5 min_fill=1"},
            {"product-2", "product tile_n=2 tile_m=6 min_fill=85"},
            {"product-3", "product tile_n=3 tile_m=4 min_fill=80"},
            {"general", "product tile_m=10"},
        };
    }
    return {
        {"depthwise", "depthwise tile_n=2 tile_m=5 min_fill=1"},
        {"product-3", "product tile_n=3 tile_m=3 min_fill=80"},
        {"general", "product tile_m=8"},
    };
}

}  // namespace saltern::convolution
