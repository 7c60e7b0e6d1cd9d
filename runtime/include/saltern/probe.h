#pragma once

#include <cstdint>

#include "saltern/operator.h"

namespace saltern {

/// `probe elements=N rounds=R` passes each of N floats through R multiply-adds. Timed with no rounds it
/// gives the speed of a copy, and with many, the arithmetic peak: the two sides of a roofline.
extern const Operator probe_operator;

/// `elements` is a multiple of this.
inline constexpr int64_t probe_granule = 6144;

Table probe_implementations();

}  // namespace saltern
