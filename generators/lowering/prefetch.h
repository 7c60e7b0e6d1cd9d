#pragma once

// Halide's `prefetch` directive fetches whole regions, in bursts, and cannot work those out for a flat
// tensor. It is also non-temporal, which on Intel's processors keeps a line out of the outer caches, and
// measured up to twice as slow as none. These prefetches follow a kernel's own accesses, line by line.

#include <Halide.h>

#include <string>
#include <vector>

namespace saltern::generators {

struct Prefetch {
    std::string tensor;
    /// How many elements to fetch ahead of each vector that is loaded or stored. It may use the
    /// enclosing loops' variables.
    Halide::Expr distance;
    bool first_only = false;  ///< Whether only the first access in a loop's body gets a prefetch.
};

using Prefetches = std::vector<Prefetch>;

void add_prefetches(Halide::Pipeline& pipeline, const Prefetches& prefetches);

}  // namespace saltern::generators
