#include "tests/cuda/stand_in_driver.h"

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

saltern::test::DriverRecord& saltern::test::driver_record() {
    static DriverRecord record;
    return record;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// performance-no-int-to-ptr)

struct CUctx_st {};
struct CUevent_st {};

struct CUfunc_st {
    std::vector<bool> is_address;  // For each parameter.
    size_t register_cap;
};

struct CUmod_st {
    std::string ptx;
    size_t register_cap;
    std::map<std::string, CUfunc_st> functions;
};

namespace {

saltern::test::DriverRecord& record = saltern::test::driver_record();
CUctx_st primary;

/// Counts a call that needs a current context.
CUresult count(int& counter, int change = 1) {
    counter += change;
    return record.current.empty() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

template <typename Value>
CUresult answer(Value* place, Value value) {
    *place = value;
    return CUDA_SUCCESS;
}

bool on_device(CUdeviceptr address) {
    auto after = record.memory.upper_bound(address);
    return after != record.memory.begin() && address < std::prev(after)->first + std::prev(after)->second;
}

CUresult copy(void* to, const void* from, size_t bytes) {
    std::memcpy(to, from, bytes);
    return count(record.copies);
}

CUresult wait() {
    count(record.waits);
    return std::exchange(record.next_wait, CUDA_SUCCESS);
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) {
    return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
    return answer<const char*>(text, "as the stand-in says");
}
CUresult cuDeviceGetCount(int* devices) {
    return answer(devices, 1);
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return answer(device, ordinal);
}
CUresult cuCtxGetDevice(CUdevice* device) {
    return record.current.empty() ? CUDA_ERROR_INVALID_CONTEXT : answer(device, 0);
}

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
    std::strncpy(name, "stand-in", length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
    static const std::map<CUdevice_attribute, int> values = {
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 7}};
    return answer(value, values.at(attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
    ++record.primary_holders;
    return answer(context, &primary);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
    --record.primary_holders;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    record.current.push_back(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
    *context = record.current.back();
    record.current.pop_back();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    if (bytes > size_t{1} << 32) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *address = reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1));
    record.memory[*address] = bytes;
    return count(record.allocations);
}

CUresult cuMemFree(CUdeviceptr address) {
    std::free(reinterpret_cast<void*>(address));
    record.memory.erase(address);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char byte, size_t bytes, CUstream /*stream*/) {
    std::memset(reinterpret_cast<void*>(address), byte, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream /*stream*/) {
    return on_device(to) ? copy(reinterpret_cast<void*>(to), from, bytes) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream /*stream*/) {
    return on_device(from) ? copy(to, reinterpret_cast<void*>(from), bytes) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
    return attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE && on_device(address)
               ? answer(static_cast<CUmemorytype*>(value), CU_MEMORYTYPE_DEVICE)
               : CUDA_ERROR_INVALID_VALUE;
}

/// Keeps the PTX in the folder SALTERN_PTX, named for its register cap.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* ptx, unsigned options, CUjit_option* names,
                            void** values) {
    if (options != 1 || names[0] != CU_JIT_MAX_REGISTERS) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *module = new CUmod_st{static_cast<const char*>(ptx), reinterpret_cast<size_t>(values[0]), {}};
    if (const char* folder = std::getenv("SALTERN_PTX")) {
        std::ofstream(std::string(folder) + "/" + std::to_string(reinterpret_cast<uintptr_t>(ptx)) + "." +
                      std::to_string((*module)->register_cap) + ".ptx")
            << (*module)->ptx;
    }
    return count(record.modules);
}

CUresult cuModuleUnload(CUmodule module) {
    delete module;
    return count(record.modules, -1);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    const size_t entry = module->ptx.find(std::string(".entry ") + name + "(");
    if (entry == std::string::npos) {
        return CUDA_ERROR_NOT_FOUND;
    }
    *function = &(module->functions[name] = {{}, module->register_cap});
    std::istringstream words(module->ptx.substr(entry, module->ptx.find(')', entry) - entry));
    for (std::string word; words >> word;) {
        if (word == ".param" && words >> word) {
            (*function)->is_address.push_back(word == ".u64");
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared_bytes, CUstream stream,
                        void** arguments, void** /*extra*/) {
    if (blocks_x == 0 || blocks_y > 65535 || blocks_z > 65535 || shared_bytes > 48 << 10 ||
        record.current.empty()) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (function->register_cap * x * y * z > 65536) {
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    }
    for (size_t i = 0; i < function->is_address.size(); ++i) {
        if (function->is_address[i] && !on_device(*static_cast<CUdeviceptr*>(arguments[i]))) {
            return CUDA_ERROR_ILLEGAL_ADDRESS;
        }
    }
    record.launch_context = record.current.back();
    record.launch_stream = stream;
    return count(record.launches);
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
    *event = new CUevent_st;
    return count(record.events);
}

CUresult cuEventDestroy(CUevent event) {
    delete event;
    return count(record.events, -1);
}

CUresult cuEventRecord(CUevent /*event*/, CUstream /*stream*/) {
    return count(record.events, 0);
}
CUresult cuEventSynchronize(CUevent /*event*/) {
    return wait();
}
CUresult cuStreamSynchronize(CUstream /*stream*/) {
    return wait();
}

// From CUDA 13 the header maps this name to a version that older drivers lack. All drivers keep this one.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent /*start*/, CUevent /*end*/) {
    return answer(milliseconds, 1.5F);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// performance-no-int-to-ptr)
