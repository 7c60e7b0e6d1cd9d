#pragma once

#include "saltern/implementation.h"

namespace saltern::test {

/// CUDA's schedules compiled for OpenCL, so that they run where there is no GPU. Empty in a build without
/// CUDA.
Table cuda_on_opencl();

}  // namespace saltern::test
