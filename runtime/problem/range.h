#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/problem/arithmetic.h"

namespace saltern::detail {

/// The indices `begin + i * step` for i below `count`.
struct Range {
    int64_t begin = 0;
    int64_t count = 1;
    int64_t step = 1;
};

/// How an axis of `total` indices is cut into ranges of that step and at most that count.
struct Cut {
    int64_t total;
    int64_t count;
    int64_t step = 1;
};

/// The size of as few equal parts as keep each within `limit`.
constexpr int64_t even_part(int64_t total, int64_t limit) {
    return ceil_div(total, ceil_div(total, std::max<int64_t>(limit, 1)));
}

}  // namespace saltern::detail
