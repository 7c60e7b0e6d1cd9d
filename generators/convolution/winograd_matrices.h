#pragma once

// The matrices of F(m,r), for which  outputs = A' ((G taps) * (B' inputs)),  with * taken point by point.

#include <vector>

#include "runtime/convolution/contract.h"

namespace saltern::convolution::winograd {

using Matrix = std::vector<std::vector<double>>;

struct Matrices {
    Matrix input;   ///< B transposed.
    Matrix filter;  ///< G.
    Matrix output;  ///< A transposed.
};

/// Derives them by Toom and Cook's interpolation, at points that round well.
Matrices matrices_of(const Filtering& filtering);

/// The operators for single stages use MACE's points, signs and scales, which show in their results.
Matrices mace_matrices(int tile);

}  // namespace saltern::convolution::winograd
