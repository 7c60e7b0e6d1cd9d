#pragma once

// Halide's own prefetches cover whole regions, which it cannot work out for a flat tensor, and come in
// bursts. These follow a kernel's own accesses, a cache line at a time.

#include <Halide.h>

#include <string>
#include <vector>

namespace saltern::generators {

struct Prefetch {
    std::string tensor;
    Halide::Expr
        distance;  ///< From each vector that is loaded or stored, in elements. It may name loops around that.
    bool first_only = false;  ///< Just the first access in a loop's body.
};

using Prefetches = std::vector<Prefetch>;

void add_prefetches(Halide::Pipeline pipeline, const Prefetches& prefetches);

}  // namespace saltern::generators
