#pragma once

// What a GPU back end gives to the rest of the runtime. Failures are thrown.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "HalideRuntime.h"
#include "saltern/context.h"

namespace saltern::detail {

/// A CUDA device pointer or a cl_mem, which must be let go before its device.
using DeviceMemory = std::shared_ptr<void>;

/// What a kernel's `halide_buffer_t::device` points to.
struct DevicePlace {
    void* memory;
    int64_t byte_offset;
    int64_t checked_bytes;
    bool is_output = false;

    static const DevicePlace& of(const void* buffer) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): Halide keeps device handles as integers.
        return *reinterpret_cast<const DevicePlace*>(static_cast<const halide_buffer_t*>(buffer)->device);
    }
};

/// Where memory starts. Only offsets within one space can be compared.
struct Address {
    const void* space;
    int64_t offset;

    static Address flat(const void* pointer) { return {nullptr, reinterpret_cast<intptr_t>(pointer)}; }
};

/// One kernel launch, as Halide's host code asks for it.
struct Launch {
    const char* source;  ///< PTX or OpenCL C, whose address never changes.
    const char* entry;
    std::array<int64_t, 3> blocks;
    std::array<int64_t, 3> threads;
    int64_t local_bytes;
    std::span<void*> arguments;  ///< Each points to a scalar or a `halide_buffer_t`.
    const size_t* sizes;
    const int8_t* is_buffer;

    /// Whether an input shares memory with an output. Kernels are compiled as if none did, and so read
    /// through a cache that does not see their own stores.
    [[nodiscard]] bool is_in_place() const;
};

struct WorkGroupLimits {
    int64_t threads;
    std::array<int64_t, 3> threads_by_axis;
    int64_t local_bytes;
};

class Completion {
public:
    virtual ~Completion() = default;
    virtual void wait() const = 0;
    /// This is only valid after `wait`.
    [[nodiscard]] virtual double milliseconds() const = 0;
};

/// The part of a device that a launcher reaches.
class Queue {
public:
    virtual ~Queue() = default;
    virtual DeviceMemory allocate(size_t bytes) = 0;
    virtual void fill_with_nan(const View& dense) = 0;
    virtual void launch(const Launch& launch) = 0;

    /// The memory's size, if kernels check their accesses against it.
    [[nodiscard]] virtual int64_t checked_bytes(const void* /*memory*/) const { return 0; }
};

/// `prepare`, and the calls from `begin_run` to `end_run`, come from one thread at a time.
class Device : public Queue {
public:
    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual DeviceHandles handles() const = 0;
    [[nodiscard]] virtual WorkGroupLimits limits() const = 0;
    [[nodiscard]] virtual int multiprocessors() const = 0;

    /// Why bytes `begin` up to `end` of `memory` are not this device's, or nothing if they are.
    [[nodiscard]] virtual std::string why_not_device_memory(const void* memory, int64_t begin,
                                                            int64_t end) const = 0;

    [[nodiscard]] virtual Address address_of(const void* memory) const { return Address::flat(memory); }

    virtual void upload(void* memory, const void* host, size_t bytes) const = 0;
    virtual void download(void* host, void* memory, size_t bytes) const = 0;

    /// Compiles the launch's kernel if it is new. Returns the most threads that its work-groups may have.
    virtual int64_t prepare(const Launch& launch) = 0;

    /// Whether the queue's work is being recorded into a graph, to be replayed at any later time.
    [[nodiscard]] virtual bool is_capturing() const { return false; }

    /// A run that is not `timed` may leave nothing on the queue but its kernels.
    virtual void begin_run(bool timed) = 0;
    virtual std::unique_ptr<const Completion> end_run() = 0;

    /// Returns when all that is queued is done.
    virtual void finish() const = 0;
};

/// This does nothing, but calling it makes the linker take core/gpu_hooks.cpp from an archive that comes
/// before the kernels on the link line.
void link_gpu_hooks();

std::unique_ptr<Device> open_cuda(const ContextOptions& options);
std::unique_ptr<Device> open_opencl(const ContextOptions& options);

}  // namespace saltern::detail
