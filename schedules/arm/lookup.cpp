#include "schedules/lookup.h"

namespace saltern::lookup {

// This has not been timed on ARM. The 20 sums leave registers for a channel of the pixels and of the
// positions.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {{"general", {.tile_width = 4, .tile_height = 4, .positions = 5, .channels = 4}}};
}

}  // namespace saltern::lookup
