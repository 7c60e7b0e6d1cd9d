#pragma once

#include <map>

#include "runtime/device/device.h"
#include "runtime/device/opencl_api.h"

namespace saltern::detail::opencl {

/// Builds each kernel when it is first launched, and launches it.
class Kernels {
public:
    Kernels(cl_command_queue queue, bool check_bounds);

    Owned<cl_event> launch(const Launch& launch);

private:
    [[nodiscard]] Owned<cl_program> build(std::string_view source) const;
    cl_kernel find(const Launch& launch);
    void report_stray_access() const;

    cl_command_queue queue_;
    cl_context context_;
    Owned<cl_mem> stray_;  // Where checked kernels note an access. Null if they are not checked.
    std::map<const char*, Owned<cl_program>> programs_;
    std::map<std::pair<const char*, const char*>, Owned<cl_kernel>> kernels_;
};

}  // namespace saltern::detail::opencl
