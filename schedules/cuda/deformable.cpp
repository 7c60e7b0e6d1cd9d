#include "schedules/deformable.h"

namespace saltern::deformable {

// This has not been timed on a GPU. A piece's columns fit the level-2 cache of a large one.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {{"general", {.vectors = 4, .rows = 8, .channels = 8, .warps = 4, .piece_kb = 16384}}};
}

}  // namespace saltern::deformable
