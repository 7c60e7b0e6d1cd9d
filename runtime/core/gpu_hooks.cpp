// What a GPU kernel's host code calls, with the `Run` as its user context. Halide's own CUDA and OpenCL
// runtimes are not linked: they keep process-wide state, and cannot take a view into the caller's memory.

#include "runtime/core/run.h"

using saltern::detail::DevicePlace;
using saltern::detail::Run;

void saltern::detail::link_gpu_hooks() {}

extern "C" {

const halide_device_interface_t* saltern_halide_gpu_device_interface() {
    return nullptr;
}

/// Tensors are on the device already.
int saltern_halide_gpu_copy_to_device(void* /*run*/, halide_buffer_t* /*buffer*/,
                                      const halide_device_interface_t* /*interface*/) {
    return halide_error_code_success;
}

/// An autoscheduler may put a whole stage in device memory. It becomes scratch.
int saltern_halide_gpu_device_malloc(void* run, halide_buffer_t* stage,
                                     const halide_device_interface_t* /*interface*/) {
    return static_cast<Run*>(run)->place_stage(*stage);
}

int saltern_halide_gpu_device_free(void* run, halide_buffer_t* stage) {
    if (stage->device != 0) {
        const DevicePlace& place = DevicePlace::of(stage);
        static_cast<Run*>(run)->give_back({place.memory, place.byte_offset});
        stage->device = 0;
    }
    return halide_error_code_success;
}

/// This does nothing, since all scratch is returned when the run ends.
void saltern_halide_gpu_device_free_as_destructor(void* /*run*/, void* /*stage*/) {}

int saltern_halide_gpu_initialize_kernels(void* run, void** /*state*/, const char* source, int /*size*/) {
    static_cast<Run*>(run)->use_source(source);
    return halide_error_code_success;
}

void saltern_halide_gpu_finalize_kernels(void* /*run*/, void* /*state*/) {}

int saltern_halide_gpu_run(void* run, void* /*state*/, const char* entry, int blocks_x, int blocks_y,
                           int blocks_z, int threads_x, int threads_y, int threads_z, int local_bytes,
                           const size_t* sizes, void** arguments, const int8_t* is_buffer) {
    size_t count = 0;
    while (sizes[count] != 0) {
        ++count;
    }
    return static_cast<Run*>(run)->launch({.source = nullptr,
                                           .entry = entry,
                                           .blocks = {blocks_x, blocks_y, blocks_z},
                                           .threads = {threads_x, threads_y, threads_z},
                                           .local_bytes = local_bytes,
                                           .arguments = {arguments, count},
                                           .sizes = sizes,
                                           .is_buffer = is_buffer});
}

// These give an OpenCL view's offset and its buffer's size, in elements.
// See generators/lowering/opencl_views.cpp.

int64_t saltern_opencl_first(const halide_buffer_t* buffer) {
    return DevicePlace::of(buffer).byte_offset / buffer->type.bytes();
}

int64_t saltern_opencl_size(const halide_buffer_t* buffer) {
    return DevicePlace::of(buffer).checked_bytes / buffer->type.bytes();
}

}  // extern "C"
