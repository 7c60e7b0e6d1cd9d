#pragma once

// The kernels of each pass's rows.

#include "generators/common/family.h"
#include "runtime/convolution/contract.h"

namespace saltern::convolution {

using generators::KernelSource;
using Request = generators::Request<Variant>;

/// Returns the kernels of any row that has a sweep.
std::vector<KernelSource> row_kernels(const Request& request);

namespace grid {

std::vector<KernelSource> row_kernels(const Request& request);

}  // namespace grid

namespace winograd {

/// Returns the transforms with which such a row ends.
std::vector<KernelSource> transform_kernels(const Request& request);

// Each of these serves the operator that runs just that transform.
std::vector<KernelSource> input_kernels(const Request& request);
std::vector<KernelSource> filter_kernels(const Request& request);
std::vector<KernelSource> output_kernels(const Request& request);

}  // namespace winograd

}  // namespace saltern::convolution
