#include "tests/cuda/stand_in_driver.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "tests/cuda/ptx_entry.h"

using saltern::test::current_contexts;
using saltern::test::Parameter;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// performance-no-int-to-ptr)

struct CUctx_st {};
struct CUevent_st {};

struct CUfunc_st {
    CUmodule module;
    std::string entry;
    std::vector<Parameter> parameters;
};

struct CUmod_st {
    std::string ptx;
    std::string file;
    size_t register_cap;
    std::map<std::string, CUfunc_st> functions;
};

namespace {

saltern::test::DriverRecord record;
std::array<CUctx_st, 2> primaries;

int current_device() {
    return current_contexts().back() == &primaries[1] ? 1 : 0;
}

/// Counts a call that needs a current context.
CUresult count(int& counter, int change = 1) {
    counter += change;
    return current_contexts().empty() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

/// The same for a call that no capture survives.
CUresult count_outside_a_capture(int& counter) {
    record.offences += record.capturing != nullptr ? 1 : 0;
    return record.capturing != nullptr ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : count(counter);
}

CUresult on_stream(CUstream stream, CUresult otherwise = CUDA_SUCCESS) {
    const bool is_destroyed = record.destroyed.contains(stream);
    record.offences += is_destroyed ? 1 : 0;
    return is_destroyed ? CUDA_ERROR_INVALID_HANDLE : otherwise;
}

template <typename Value>
CUresult answer(Value* place, Value value) {
    *place = value;
    return CUDA_SUCCESS;
}

const saltern::test::Allocation* allocation_at(CUdeviceptr address) {
    const auto after = record.memory.upper_bound(address);
    const bool holds =
        after != record.memory.begin() && address < std::prev(after)->first + std::prev(after)->second.bytes;
    return holds ? &std::prev(after)->second : nullptr;
}

bool on_device(CUdeviceptr address) {
    return allocation_at(address) != nullptr && allocation_at(address)->device == current_device();
}

CUresult copy(void* to, const void* from, size_t bytes) {
    std::memcpy(to, from, bytes);
    return count(record.copies);
}

CUresult wait() {
    const CUresult status = count_outside_a_capture(record.waits);
    return status != CUDA_SUCCESS ? status : std::exchange(record.next_wait, CUDA_SUCCESS);
}

/// Whether the kernel would read what it stores through a cache that does not see stores.
bool reads_own_output(const std::vector<Parameter>& parameters, void** arguments) {
    std::set<CUdeviceptr> cached;
    std::vector<CUdeviceptr> stored;
    for (size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i].is_cached_as_read_only) {
            cached.insert(*static_cast<CUdeviceptr*>(arguments[i]));
        }
        if (parameters[i].is_stored_to) {
            stored.push_back(*static_cast<CUdeviceptr*>(arguments[i]));
        }
    }
    return std::ranges::any_of(stored, [&](CUdeviceptr address) { return cached.contains(address); });
}

}  // namespace

saltern::test::DriverRecord& saltern::test::driver_record() {
    return record;
}

std::vector<CUcontext>& saltern::test::current_contexts() {
    thread_local std::vector<CUcontext> stack;
    return stack;
}

bool saltern::test::can_replay(const LaunchRecord& launch) {
    return record.modules.contains(launch.module) && std::ranges::all_of(launch.addresses, allocation_at);
}

// Python's tests read these two.
extern "C" CUstream stand_in_last_stream() {
    return record.launches.back().stream;
}
extern "C" int stand_in_waits() {
    return record.waits;
}

CUresult cuInit(unsigned /*flags*/) {
    return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
    return answer<const char*>(text, "as the stand-in says");
}
CUresult cuDeviceGetCount(int* devices) {
    return answer<int>(devices, primaries.size());
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return answer(device, ordinal);
}
CUresult cuCtxGetDevice(CUdevice* device) {
    return current_contexts().empty() ? CUDA_ERROR_INVALID_CONTEXT : answer(device, current_device());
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
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 7}};
    return answer(value, values.at(attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    ++record.primary_holders;
    return answer(context, &primaries.at(device));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
    --record.primary_holders;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    current_contexts().push_back(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
    *context = current_contexts().back();
    current_contexts().pop_back();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    if (bytes > size_t{1} << 32) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *address = reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1));
    record.memory[*address] = {bytes, current_device()};
    return count_outside_a_capture(record.allocations);
}

CUresult cuMemFree(CUdeviceptr address) {
    std::free(reinterpret_cast<void*>(address));
    record.memory.erase(address);
    return count_outside_a_capture(record.waits);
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

/// An unknown pointer is no error, and gets zeros.
// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's header declares it so.
CUresult cuPointerGetAttributes(unsigned questions, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
    const saltern::test::Allocation* found = allocation_at(address);
    const std::map<CUpointer_attribute, int> known = {
        {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, found != nullptr ? CU_MEMORYTYPE_DEVICE : 0},
        {CU_POINTER_ATTRIBUTE_IS_MANAGED, 0},
        {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, found != nullptr ? found->device : CU_DEVICE_INVALID}};
    for (unsigned i = 0; i < questions; ++i) {
        *static_cast<int*>(values[i]) = known.at(attributes[i]);
    }
    return CUDA_SUCCESS;
}

/// Keeps the PTX in the folder SALTERN_PTX, named for its contents and its register cap.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* ptx, unsigned options, CUjit_option* names,
                            void** values) {
    if (options != 1 || names[0] != CU_JIT_MAX_REGISTERS || current_contexts().empty()) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (record.next_load != CUDA_SUCCESS) {
        return std::exchange(record.next_load, CUDA_SUCCESS);
    }
    const std::string text = static_cast<const char*>(ptx);
    const auto cap = reinterpret_cast<size_t>(values[0]);
    *module = new CUmod_st{
        text, std::to_string(std::hash<std::string>()(text)) + "." + std::to_string(cap) + ".ptx", cap, {}};
    if (const char* folder = std::getenv("SALTERN_PTX")) {
        std::ofstream(std::string(folder) + "/" + (*module)->file) << text;
    }
    record.modules.insert(*module);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    record.modules.erase(module);
    delete module;
    return count_outside_a_capture(record.waits);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    const std::optional<std::vector<Parameter>> parameters = saltern::test::parameters_of(module->ptx, name);
    return parameters ? answer(function, &(module->functions[name] = {module, name, *parameters}))
                      : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared_bytes, CUstream stream,
                        void** arguments, void** /*extra*/) {
    if (blocks_x == 0 || blocks_y > 65535 || blocks_z > 65535 || shared_bytes > 48 << 10 ||
        current_contexts().empty()) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (function->module->register_cap * x * y * z > 65536) {
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    }
    std::vector<CUdeviceptr> addresses;
    for (size_t i = 0; i < function->parameters.size(); ++i) {
        if (function->parameters[i].is_address) {
            addresses.push_back(*static_cast<CUdeviceptr*>(arguments[i]));
        }
    }
    if (addresses.empty() || !std::ranges::all_of(addresses, on_device) ||
        reads_own_output(function->parameters, arguments)) {
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    record.launches.push_back({current_contexts().back(),
                               stream,
                               function->module,
                               function->module->file,
                               function->entry,
                               {blocks_x, blocks_y, blocks_z},
                               x * y * z,
                               shared_bytes,
                               addresses});
    return on_stream(stream);
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
    *event = new CUevent_st;
    return count(record.events);
}

CUresult cuEventDestroy(CUevent event) {
    delete event;
    return count(record.events, -1);
}

CUresult cuEventRecord(CUevent /*event*/, CUstream stream) {
    return on_stream(stream, count_outside_a_capture(record.marks));
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent /*event*/, unsigned /*flags*/) {
    return on_stream(stream, count(record.orderings));
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    const bool captures = stream != nullptr && stream == record.capturing;
    return on_stream(
        stream, answer(status, captures ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE));
}
CUresult cuEventSynchronize(CUevent /*event*/) {
    return wait();
}
CUresult cuStreamSynchronize(CUstream stream) {
    return on_stream(stream, wait());
}
CUresult cuCtxSynchronize() {
    return wait();
}

// From CUDA 13 the header maps this name to a version that older drivers lack. All drivers keep this one.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent /*start*/, CUevent /*end*/) {
    return answer(milliseconds, 1.5F);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// performance-no-int-to-ptr)
