#pragma once

// A libcuda.so.1 that runs no kernel, but holds each call against the driver API's rules and keeps a record.
// It has two devices, each with an H100's multiprocessors.

#include <cuda.h>

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace saltern::test {

struct LaunchRecord {
    CUcontext context;
    CUstream stream;
    CUmodule module;
    std::string ptx_file;  ///< Its name in the folder SALTERN_PTX.
    std::string entry;
    std::array<unsigned, 3> blocks;
    unsigned threads;
    unsigned shared_bytes;
    std::vector<CUdeviceptr> addresses;
};

struct Allocation {
    size_t bytes;
    int device;

    friend bool operator==(const Allocation&, const Allocation&) = default;
};

struct DriverRecord {
    std::map<CUdeviceptr, Allocation> memory;
    std::set<CUmodule> modules;
    int primary_holders = 0;
    int events = 0;

    int allocations = 0;
    int copies = 0;
    int waits = 0;
    int marks = 0;      ///< Events that were recorded.
    int orderings = 0;  ///< Times that a stream was made to wait for an event.
    std::vector<LaunchRecord> launches;
    CUresult next_wait = CUDA_SUCCESS;
    CUresult next_load = CUDA_SUCCESS;

    // A test sets these two, in place of the calls that Saltern never makes.
    CUstream capturing = nullptr;
    std::set<CUstream> destroyed;

    /// Calls that crash a real driver, or that end a capture.
    int offences = 0;
};

DriverRecord& driver_record();

/// The calling thread's stack of contexts.
std::vector<CUcontext>& current_contexts();

/// Whether the launch's kernel is still loaded, and its memory still allocated.
bool can_replay(const LaunchRecord& launch);

}  // namespace saltern::test
