#pragma once

#include <span>

#include "saltern/dims.h"
#include "saltern/problem.h"

namespace saltern::convolution {

/// Adds the keys that the tensors' shapes and number settle. What they leave open stays missing.
void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs);

}  // namespace saltern::convolution
