#pragma once

// These are MACE's matrices. Other signs and scales would change the values between the stages.

#include <vector>

namespace saltern::convolution::winograd {

using Matrix = std::vector<std::vector<double>>;

struct Matrices {
    Matrix input;   ///< B transposed.
    Matrix filter;  ///< G.
    Matrix output;  ///< A transposed.
};

Matrices matrices_of(int tile);

}  // namespace saltern::convolution::winograd
