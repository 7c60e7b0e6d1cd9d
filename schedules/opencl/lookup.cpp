#include "schedules/lookup.h"

namespace saltern::lookup {

// Each work-group has 64 threads, which every device allows.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {{"general", {.channels = 4, .warps = 2}}};
}

}  // namespace saltern::lookup
