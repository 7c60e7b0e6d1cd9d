#pragma once

// A libcuda.so.1 that runs no kernel, but holds each call against the driver API's rules and keeps a record.

#include <cuda.h>

#include <map>
#include <string>
#include <vector>

namespace saltern::test {

struct DriverRecord {
    std::vector<CUcontext> current;  ///< The context stack.
    std::map<CUdeviceptr, size_t> memory;
    int primary_holders = 0;
    int modules = 0;
    int events = 0;

    int allocations = 0;
    int copies = 0;
    int waits = 0;
    int launches = 0;
    CUcontext launch_context = nullptr;
    CUstream launch_stream = nullptr;
    CUresult next_wait = CUDA_SUCCESS;
};

DriverRecord& driver_record();

}  // namespace saltern::test
