#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "apps/python/openmp.h"

namespace saltern::python {

/// A 64-bit hash of the bytes, which is the same for any team.
uint64_t fingerprint(std::span<const std::byte> bytes, const OpenMpTeam& team);

}  // namespace saltern::python
