#include "apps/python/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>

namespace saltern::python {

uint64_t fingerprint(std::span<const std::byte> bytes, const OpenMpTeam& team) {
    constexpr size_t part_bytes = 1 << 16;
    // Each part has its own seed, so their sum changes if two of them trade places.
    std::atomic<uint64_t> sum = 0;
    team.for_each(static_cast<int>((bytes.size() + part_bytes - 1) / part_bytes), [&](int index) {
        const std::span rest = bytes.subspan(index * part_bytes);
        sum += XXH3_64bits_withSeed(rest.data(), std::min(rest.size(), part_bytes), index);
    });
    return sum;
}

}  // namespace saltern::python
