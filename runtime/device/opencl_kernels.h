#pragma once

#include <map>

#include "runtime/device/device.h"
#include "runtime/device/opencl_api.h"

namespace saltern::detail::opencl {

/// Builds each kernel when it is first asked for, and launches it.
class Kernels {
public:
    Kernels(cl_command_queue queue, bool check_bounds);

    cl_kernel find(const Launch& launch);
    Owned<cl_event> launch(const Launch& launch);

private:
    /// The source, and whether it runs in place.
    using Build = std::pair<const char*, bool>;

    [[nodiscard]] Owned<cl_program> build(const Build& wanted) const;
    void report_stray_access() const;

    cl_command_queue queue_;
    cl_context context_;
    Owned<cl_mem> stray_;  // Where checked kernels note an access. Null if they are not checked.
    std::map<Build, Owned<cl_program>> programs_;
    std::map<std::pair<Build, const char*>, Owned<cl_kernel>> kernels_;
};

}  // namespace saltern::detail::opencl
