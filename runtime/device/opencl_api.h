#pragma once

// OpenCL 1.2 through the system's loader.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <vector>

#include "runtime/device/driver_library.h"

namespace saltern::detail::opencl {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define SALTERN_OPENCL_FUNCTION(name) decltype(::name)* name = library.find<decltype(::name)>(#name)

struct Api {
    DriverLibrary library{Backend::opencl, "libOpenCL.so.1"};
    SALTERN_OPENCL_FUNCTION(clGetPlatformIDs);
    SALTERN_OPENCL_FUNCTION(clGetDeviceIDs);
    SALTERN_OPENCL_FUNCTION(clGetDeviceInfo);
    SALTERN_OPENCL_FUNCTION(clCreateContext);
    SALTERN_OPENCL_FUNCTION(clRetainContext);
    SALTERN_OPENCL_FUNCTION(clReleaseContext);
    SALTERN_OPENCL_FUNCTION(clGetContextInfo);
    SALTERN_OPENCL_FUNCTION(clCreateCommandQueue);
    SALTERN_OPENCL_FUNCTION(clRetainCommandQueue);
    SALTERN_OPENCL_FUNCTION(clReleaseCommandQueue);
    SALTERN_OPENCL_FUNCTION(clGetCommandQueueInfo);
    SALTERN_OPENCL_FUNCTION(clCreateBuffer);
    SALTERN_OPENCL_FUNCTION(clReleaseMemObject);
    SALTERN_OPENCL_FUNCTION(clGetMemObjectInfo);
    SALTERN_OPENCL_FUNCTION(clEnqueueReadBuffer);
    SALTERN_OPENCL_FUNCTION(clEnqueueWriteBuffer);
    SALTERN_OPENCL_FUNCTION(clEnqueueFillBuffer);
    SALTERN_OPENCL_FUNCTION(clCreateProgramWithSource);
    SALTERN_OPENCL_FUNCTION(clBuildProgram);
    SALTERN_OPENCL_FUNCTION(clGetProgramBuildInfo);
    SALTERN_OPENCL_FUNCTION(clReleaseProgram);
    SALTERN_OPENCL_FUNCTION(clCreateKernel);
    SALTERN_OPENCL_FUNCTION(clReleaseKernel);
    SALTERN_OPENCL_FUNCTION(clGetKernelWorkGroupInfo);
    SALTERN_OPENCL_FUNCTION(clSetKernelArg);
    SALTERN_OPENCL_FUNCTION(clEnqueueNDRangeKernel);
    SALTERN_OPENCL_FUNCTION(clFlush);
    SALTERN_OPENCL_FUNCTION(clFinish);
    SALTERN_OPENCL_FUNCTION(clWaitForEvents);
    SALTERN_OPENCL_FUNCTION(clGetEventProfilingInfo);
    SALTERN_OPENCL_FUNCTION(clReleaseEvent);
};

#undef SALTERN_OPENCL_FUNCTION

/// Throws if there is no driver.
inline const Api& api() {
    static const Api loaded;
    return loaded;
}

inline void check(cl_int status, const char* doing) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_INVALID_BUFFER_SIZE) {
        fail(ErrorKind::out_of_memory, "OpenCL has too little memory to ", doing, " (status ", status, ")");
    }
    if (status != CL_SUCCESS) {
        fail(ErrorKind::device, "OpenCL cannot ", doing, " (status ", status, ")");
    }
}

struct Release {
    void operator()(cl_context context) const { api().clReleaseContext(context); }
    void operator()(cl_command_queue queue) const { api().clReleaseCommandQueue(queue); }
    void operator()(cl_mem memory) const { api().clReleaseMemObject(memory); }
    void operator()(cl_program program) const { api().clReleaseProgram(program); }
    void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
    void operator()(cl_event event) const { api().clReleaseEvent(event); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a clCreate function.
template <typename Create, typename... Arguments>
auto create(const char* doing, Create function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Owned<decltype(function(arguments..., &status))> made(function(arguments..., &status));
    check(status, doing);
    return made;
}

// NOLINTBEGIN(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion): values may be
// handles.

/// Calls a clGet...Info function.
template <typename Value, typename Query, typename... Subject>
Value info(Query query, Subject... subject) {
    Value value{};
    check(query(subject..., sizeof(Value), &value, nullptr), "describe an object");
    return value;
}

template <typename Value, typename Query, typename... Subject>
std::vector<Value> info_list(Query query, Subject... subject) {
    size_t bytes = 0;
    check(query(subject..., 0, nullptr, &bytes), "describe an object");
    std::vector<Value> values(bytes / sizeof(Value));
    check(query(subject..., bytes, values.data(), nullptr), "describe an object");
    return values;
}

// NOLINTEND(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)

}  // namespace saltern::detail::opencl
