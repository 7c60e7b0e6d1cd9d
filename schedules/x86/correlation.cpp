#include "schedules/correlation.h"

namespace saltern::correlation {

// An unaligned load of a whole cache line issues once a cycle, and two multiply-adds do. So a tile needs
// more than two multiply-adds for each shifted load: `tile_u` is that ratio.

std::vector<NamedRecipe> forward_recipes(const detail::TargetInfo& target) {
    if (target.registers == 32) {
        return {
            {"flow-9", "banded metric=product tile_u=3 tile_v=9 min_fill=90"},
            {"flow-5", "banded metric=product tile_u=5 tile_v=5 min_fill=85"},
            {"flow-7", "banded metric=product tile_u=3 tile_v=7 min_fill=55"},
            {"rows", "banded metric=product tile_x=2 tile_v=8"},
            {"window", "windowed metric=product tile_x=4 tile_v=4"},
            {"difference", "windowed metric=difference tile_x=4 tile_v=4"},
            {"general", "direct tile_v=4"},
        };
    }
    return {
        {"flow", "banded metric=product tile_u=3 tile_v=3 min_fill=60"},
        {"rows", "banded metric=product tile_x=2 tile_v=4"},
        {"window", "windowed metric=product tile_x=4 tile_v=2"},
        {"difference", "windowed metric=difference tile_x=4 tile_v=2"},
        {"general", "direct tile_v=4"},
    };
}

std::vector<NamedRecipe> backward_recipes(const detail::TargetInfo& target) {
    if (target.registers == 32) {
        return {
            {"flow", "banded metric=product pitch=1 tile_u=3 tile_c=8 min_fill=50"},
            {"flow-strided", "banded metric=product pitch=2 tile_u=3 tile_c=8"},
            {"rows", "banded metric=product pitch=1 tile_x=2 tile_c=8"},
            {"window", "windowed metric=product tile_x=4 tile_c=4"},
            {"difference", "windowed metric=difference tile_x=4 tile_c=3"},
            {"general", "direct tile_c=4"},
        };
    }
    return {
        {"flow", "banded metric=product pitch=1 tile_u=2 tile_c=5 min_fill=55"},
        {"flow-strided", "banded metric=product pitch=2 tile_u=2 tile_c=5"},
        {"rows", "banded metric=product pitch=1 tile_x=2 tile_c=4"},
        {"window", "windowed metric=product tile_x=2 tile_c=4"},
        {"difference", "windowed metric=difference tile_x=2 tile_c=3"},
        {"general", "direct tile_c=4"},
    };
}

}  // namespace saltern::correlation
