#include "schedules/lookup.h"

namespace saltern::lookup {

// A tile of 8x4 pixels is two vectors of AVX-512. Its positions are held to ten by the general registers.
Variants variants(const detail::TargetInfo& target) {
    if (target.isa == Isa::avx512) {
        return {{"general", {.tile_width = 8, .tile_height = 4, .positions = 10, .channels = 4}}};
    }
    if (target.isa == Isa::avx2) {
        return {{"general", {.tile_width = 4, .tile_height = 4, .positions = 6, .channels = 4}}};
    }
    return {{"general", {.tile_width = 4, .tile_height = 2, .positions = 4, .channels = 4}}};
}

}  // namespace saltern::lookup
