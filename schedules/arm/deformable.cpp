#include "schedules/deformable.h"

namespace saltern::deformable {

// This has not been timed on ARM. The 20 sums leave registers for a row of `right` and a column of `left`.
Variants variants(const detail::TargetInfo& /*target*/) {
    return {{"general", {.vectors = 4, .rows = 5, .channels = 4}}};
}

}  // namespace saltern::deformable
