#pragma once

// How a grid is cut up to fill a GPU, and how long it then takes.

#include "runtime/convolution/grid/matrices.h"

namespace saltern::convolution::grid {

/// What one task covers.
struct Block {
    explicit Block(const Variant& variant);

    int64_t rows;
    int64_t columns;
    int64_t slice;  ///< The terms that it takes at a time.
};

struct Split {
    int folded_axes = 0;
    int64_t parts = 1;
    double microseconds = 0;
};

/// The variant's `parts` and `form` are kept to, if it has them.
Split cheapest_split(const Variant& variant, const Spec& spec, int multiprocessors);

/// The same for matrices that are settled.
Split cheapest_split(const Variant& variant, const Matrices& matrices, int multiprocessors);

/// Whether the results need more than the product's kernel does to them, even if their sums are whole.
bool needs_join(const Spec& spec);

}  // namespace saltern::convolution::grid
