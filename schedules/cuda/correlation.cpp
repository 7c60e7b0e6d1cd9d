#include "schedules/correlation.h"

namespace saltern::correlation {

// A multiprocessor reads one word of shared memory for every four multiply-adds that it could do, so tiles
// are as large as 128 registers allow while a layer of batch 1 still fills the card. Not yet tuned on
// hardware.

std::vector<NamedRecipe> forward_recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"flow-9", "banded metric=product tile_u=3 tile_v=9 group_y=4 group_z=3 min_fill=80"},
        {"flow-7", "banded metric=product tile_u=7 tile_v=7 group_y=8 min_fill=50"},
        {"rows", "banded metric=product tile_x=2 tile_v=8 group_y=8"},
        {"window", "windowed metric=product tile_x=2 tile_v=2 group_y=8"},
        {"difference", "windowed metric=difference tile_x=2 tile_v=2 group_y=8"},
        {"general", "direct tile_v=4 group_y=4"},
    };
}

std::vector<NamedRecipe> backward_recipes(const detail::TargetInfo& /*target*/) {
    return {
        {"flow", "banded metric=product pitch=1 tile_u=3 tile_c=8 group_z=4 min_fill=50"},
        {"flow-strided", "banded metric=product pitch=2 tile_u=3 tile_c=8 group_z=4"},
        {"rows", "banded metric=product pitch=1 tile_c=8 group_y=8"},
        {"window", "windowed metric=product tile_c=8 group_y=8"},
        {"difference", "windowed metric=difference tile_x=2 tile_c=4 group_y=8"},
        {"general", "direct tile_c=4 group_y=4"},
    };
}

}  // namespace saltern::correlation
