#include "schedules/deformable.h"

namespace saltern::deformable {

// Each work-group has 64 threads, which every device allows.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {{"general", {.vectors = 2, .rows = 4, .channels = 4, .warps = 2, .piece_kb = 4096}}};
}

}  // namespace saltern::deformable
