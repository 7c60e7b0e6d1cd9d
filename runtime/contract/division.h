#pragma once

// A kernel divides by multiplying. That vectorises on a CPU, and takes a GPU 2 instructions in place of 20.

#include <bit>
#include <cstdint>

#include "runtime/problem/arithmetic.h"

namespace saltern {

/// Divides a number from 0 to below 2^31 with a multiplication and a shift.
template <typename Number>
struct Reciprocal {
    Number multiplier;
    Number shift;

    void for_each_field(auto visit) {
        visit("multiplier", multiplier);
        visit("shift", shift);
    }
};

/// With the value itself, a kernel can take remainders too.
template <typename Number>
struct Divisor {
    Number value;
    Reciprocal<Number> reciprocal;

    void for_each_field(auto visit) {
        visit("", value);
        visit("", reciprocal);
    }
};

constexpr Reciprocal<int64_t> reciprocal_of(int64_t divisor) {
    const int shift = 31 + static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
    // The multiplier needs all 32 bits, so the kernel reads it as unsigned.
    const auto multiplier = static_cast<uint32_t>(detail::ceil_div(int64_t{1} << shift, divisor));
    return {.multiplier = std::bit_cast<int32_t>(multiplier), .shift = shift};
}

/// Zero stands for an axis that nothing is ever divided by.
constexpr Divisor<int64_t> divisor_of(int64_t value) {
    return {value, reciprocal_of(value > 0 ? value : 1)};
}

}  // namespace saltern
