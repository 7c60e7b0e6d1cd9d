#include "schedules/lookup.h"

namespace saltern::lookup {

// This has not been timed on a GPU.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {{"general", {.channels = 8, .warps = 4}}};
}

}  // namespace saltern::lookup
