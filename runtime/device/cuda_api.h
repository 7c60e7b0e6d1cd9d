#pragma once

// Saltern's few calls of CUDA's driver API are declared here, so that building needs no toolkit. Handles and
// device addresses are plain pointers. The tests' stand-in driver checks them against NVIDIA's header.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/device/driver_library.h"

namespace saltern::detail::cuda {

inline constexpr int status_out_of_memory = 2;
inline constexpr int attribute_max_threads = 1;  // The next three are the limits by axis.
inline constexpr int attribute_shared_bytes = 8;
inline constexpr int attribute_multiprocessors = 16;
inline constexpr int attribute_major = 75;
inline constexpr int pointer_memory_type = 2;
inline constexpr int pointer_is_managed = 8;
inline constexpr int pointer_device = 9;
inline constexpr unsigned memory_type_host = 1;
inline constexpr int option_max_registers = 0;
/// This handle stands for a different stream on each thread.
inline constexpr uintptr_t per_thread_stream = 2;

template <typename... Arguments>
class Function {
public:
    Function(const DriverLibrary& library, const char* name)
        : address_(library.find<int(Arguments...)>(name)) {}

    // NOLINTNEXTLINE(modernize-use-nodiscard): nothing can be done about a failed release.
    int operator()(Arguments... arguments) const { return address_(arguments...); }

private:
    int (*address_)(Arguments...);
};

struct Api {
    // A machine without the toolkit has no unversioned libcuda.so.
    DriverLibrary library{Backend::cuda, "libcuda.so.1"};
    Function<unsigned> init{library, "cuInit"};
    Function<int, const char**> error_text{library, "cuGetErrorString"};
    Function<int*> device_count{library, "cuDeviceGetCount"};
    Function<int*, int> get_device{library, "cuDeviceGet"};
    Function<char*, int, int> device_name{library, "cuDeviceGetName"};
    Function<int*, int, int> device_attribute{library, "cuDeviceGetAttribute"};
    Function<void**, int> retain_primary{library, "cuDevicePrimaryCtxRetain"};
    Function<int> release_primary{library, "cuDevicePrimaryCtxRelease_v2"};
    Function<void*> push_context{library, "cuCtxPushCurrent_v2"};
    Function<void**> pop_context{library, "cuCtxPopCurrent_v2"};
    Function<int*> current_device{library, "cuCtxGetDevice"};
    Function<> finish_context{library, "cuCtxSynchronize"};
    Function<void*> finish_stream{library, "cuStreamSynchronize"};
    Function<void*, void*, unsigned> follow_event{library, "cuStreamWaitEvent"};
    Function<void*, int*> capture_status{library, "cuStreamIsCapturing"};
    Function<void**, size_t> allocate{library, "cuMemAlloc_v2"};
    Function<void*> free{library, "cuMemFree_v2"};
    Function<void*, unsigned char, size_t, void*> fill{library, "cuMemsetD8Async"};
    Function<void*, const void*, size_t, void*> upload{library, "cuMemcpyHtoDAsync_v2"};
    Function<void*, void*, size_t, void*> download{library, "cuMemcpyDtoHAsync_v2"};
    Function<unsigned, int*, void**, const void*> pointer_attributes{library, "cuPointerGetAttributes"};
    Function<void**, const void*, unsigned, int*, uintptr_t*> load_module{library, "cuModuleLoadDataEx"};
    Function<void*> unload_module{library, "cuModuleUnload"};
    Function<void**, void*, const char*> find_function{library, "cuModuleGetFunction"};
    Function<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**,
             void**>
        launch{library, "cuLaunchKernel"};
    Function<void**, unsigned> create_event{library, "cuEventCreate"};
    Function<void*> destroy_event{library, "cuEventDestroy_v2"};
    Function<void*, void*> record_event{library, "cuEventRecord"};
    Function<void*> wait_for_event{library, "cuEventSynchronize"};
    Function<float*, void*, void*> time_between{library, "cuEventElapsedTime"};
};

/// Throws if there is no driver.
inline const Api& api() {
    static const Api loaded;
    return loaded;
}

inline void check(int status, const char* doing) {
    if (status != 0) {
        const char* text = nullptr;
        api().error_text(status, &text);
        fail(status == status_out_of_memory ? ErrorKind::out_of_memory : ErrorKind::device, "CUDA cannot ",
             doing, ": ", text != nullptr ? text : "unknown error", " (status ", status, ")");
    }
}

/// Makes a context this thread's for a while, and then puts the caller's back.
class Current {
public:
    explicit Current(void* context) : pushed_(api().push_context(context) == 0) {}
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): `api()` throws only the first time.
    ~Current() {
        if (void* ours = nullptr; pushed_) {
            api().pop_context(&ours);
        }
    }

private:
    bool pushed_;  // If the push failed, the next call fails too and says why.
};

using Owned = std::shared_ptr<void>;

/// The handle keeps its context, and is released in it.
inline Owned owned(void* handle, const Owned& context, const Function<void*>& release) {
    return {handle, [context, &release](void* self) {
                const Current current(context.get());
                release(self);
            }};
}

}  // namespace saltern::detail::cuda
