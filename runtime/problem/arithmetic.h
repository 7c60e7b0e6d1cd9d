#pragma once

#include <cstdint>
#include <limits>
#include <utility>

namespace saltern::detail {

/// The limit on every integer value and extent, given or derived.
inline constexpr int64_t max_extent = std::numeric_limits<int32_t>::max();

/// The limit on a tensor's elements: far above any memory, and low enough that byte counts cannot overflow.
inline constexpr int64_t max_elements = int64_t{1} << 48;

/// The numerator must be at least zero, and the divisor at least one.
constexpr int64_t ceil_div(int64_t numerator, int64_t divisor) {
    return (numerator + divisor - 1) / divisor;
}

/// The numerator may be negative.
constexpr int64_t floor_div(int64_t numerator, int64_t divisor) {
    return numerator >= 0 ? numerator / divisor : -ceil_div(-numerator, divisor);
}

constexpr int64_t round_up(int64_t value, int64_t multiple) {
    return ceil_div(value, multiple) * multiple;
}

/// Uses the extended Euclidean algorithm. The value and the modulus must be coprime.
constexpr int64_t inverse_modulo(int64_t value, int64_t modulus) {
    int64_t inverse = 0;
    int64_t next = 1;
    for (int64_t larger = modulus; value != 0; larger = std::exchange(value, larger % value)) {
        inverse = std::exchange(next, inverse - larger / value * next);
    }
    return (inverse + modulus) % modulus;
}

}  // namespace saltern::detail
