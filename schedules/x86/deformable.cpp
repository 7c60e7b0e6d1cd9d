#include "schedules/deformable.h"

namespace saltern::deformable {

// A tile leaves registers for a row of `right` and one value of `left`.
Variants variants(const detail::TargetInfo& target) {
    if (target.isa == Isa::avx512) {
        return {{"general", {.vectors = 4, .rows = 6, .channels = 4}}};
    }
    // Without fused multiply-adds, the products need registers of their own.
    return {{"general", {.vectors = 2, .rows = target.isa == Isa::avx2 ? 6 : 4, .channels = 4}}};
}

}  // namespace saltern::deformable
