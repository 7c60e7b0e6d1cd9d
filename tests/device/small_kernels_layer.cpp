// An OpenCL layer under which each kernel's work-groups may have 64 threads, whatever the device's own limit.
// Drivers say that of a kernel that needs many registers.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>

namespace {

cl_icd_dispatch changed;
const cl_icd_dispatch* driver = nullptr;

cl_int describe_kernel(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t bytes,
                       void* value, size_t* size) {
    const cl_int status = driver->clGetKernelWorkGroupInfo(kernel, device, what, bytes, value, size);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr) {
        *static_cast<size_t*>(value) = 64;
    }
    return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

cl_int clGetLayerInfo(cl_layer_info what, size_t /*bytes*/, void* value, size_t* /*size*/) {
    if (what != CL_LAYER_API_VERSION) {
        return CL_INVALID_VALUE;
    }
    *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
    *own_entries = std::min<cl_uint>(entries, sizeof(changed) / sizeof(void*));
    std::memcpy(&changed, next, *own_entries * sizeof(void*));
    driver = next;
    changed.clGetKernelWorkGroupInfo = describe_kernel;
    *own = &changed;
    return CL_SUCCESS;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
