#pragma once

// The kernels of each pass's rows.

#include "generators/common/family.h"
#include "runtime/convolution/contract.h"

namespace saltern::convolution {

using generators::KernelSource;
using Request = generators::Request<Variant>;

/// Returns the first two kernels of any row that has a sweep.
std::vector<KernelSource> sweep_and_fill_kernels(const Request& request);

/// Returns a row's kernels for the product and depthwise methods.
std::vector<KernelSource> plain_sum_kernels(const Request& request);

namespace winograd {

/// Returns a row's kernels for the whole Winograd convolution, or for its product stage alone.
std::vector<KernelSource> whole_kernels(const Request& request);

// Each of these serves the operator that runs just that transform.
std::vector<KernelSource> input_kernels(const Request& request);
std::vector<KernelSource> filter_kernels(const Request& request);
std::vector<KernelSource> output_kernels(const Request& request);

}  // namespace winograd

}  // namespace saltern::convolution
