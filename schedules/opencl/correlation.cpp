#include "schedules/correlation.h"

namespace saltern::correlation {

// Sized for small GPUs too: at most 128 threads, about 64 registers, and 16 KiB of local memory on usual
// layers. The general kernels use 64 threads and no local memory.

std::vector<NamedRecipe> forward_recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"flow-9", "banded metric=product tile_u=3 tile_v=9 group_y=4 min_fill=80"},
        {"flow-7", "banded metric=product tile_u=3 tile_v=7 group_y=4 min_fill=50"},
        {"rows", "banded metric=product tile_v=8 group_y=4"},
        {"window", "windowed metric=product tile_x=2 tile_v=2 group_y=4"},
        {"difference", "windowed metric=difference tile_x=2 tile_v=2 group_y=4"},
        {"general", "direct tile_v=4 group_y=2"},
    };
}

std::vector<NamedRecipe> backward_recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"flow", "banded metric=product pitch=1 tile_u=3 tile_c=4 group_z=4 min_fill=50"},
        {"flow-strided", "banded metric=product pitch=2 tile_u=3 tile_c=4 group_z=4"},
        {"rows", "banded metric=product pitch=1 tile_c=8 group_y=4"},
        {"window", "windowed metric=product tile_c=8 group_y=4"},
        {"difference", "windowed metric=difference tile_x=2 tile_c=4 group_y=4"},
        {"general", "direct tile_c=4 group_y=2"},
    };
}

}  // namespace saltern::correlation
