#pragma once

// MACE's matrices. Other signs and scalings give the same convolution, but other values between the stages.

#include <vector>

namespace saltern::winograd {

using Matrix = std::vector<std::vector<double>>;

struct Matrices {
    Matrix input;   ///< B transposed.
    Matrix filter;  ///< G.
    Matrix output;  ///< A transposed.
};

Matrices matrices_of(int tile);

}  // namespace saltern::winograd
