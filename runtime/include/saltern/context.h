#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "saltern/view.h"

namespace saltern {

/// Caps the x86 instruction set. Other processors ignore it.
enum class Isa { baseline, avx2, avx512 };

/// A device's context and in-order queue: a CUcontext and a CUstream, or a cl_context and a cl_command_queue.
struct DeviceHandles {
    void* context = nullptr;
    void* queue = nullptr;
};

/// The caller's own threads. `run` calls `task(closure, i)` once for each i below `count`, on any threads and
/// in any order, and returns when all have returned. `count` is at most the context's thread count.
struct ParallelFor {
    void (*run)(void* user, int count, void (*task)(void* closure, int index), void* closure) = nullptr;
    void* user = nullptr;
};

/// The caller's own scratch memory. Both functions are called from any thread, and from several at once.
struct Allocator {
    void* (*allocate)(void* user, size_t bytes, size_t alignment) = nullptr;  ///< Null if there is none left.
    void (*release)(void* user, void* memory) = nullptr;
    void* user = nullptr;
};

struct ContextOptions {
    Backend backend = Backend::cpu;
    /// Threads per run, the caller's included. Zero takes each of the process's CPUs, within its quota.
    int threads = 0;
    Isa max_isa = Isa::avx512;
    /// For tests: fills scratch with NaN before each use, so that reading it unwritten shows.
    bool poison_scratch = false;

    /// Which CUDA or OpenCL device to use, unless `handles` settle that. OpenCL's GPUs are counted first.
    int device = 0;
    /// These are the caller's own, and must outlive the context. Without them CUDA takes the device's primary
    /// context and default stream, and OpenCL makes what is missing.
    DeviceHandles handles = {};
    /// For debugging on OpenCL: each run waits, and throws if a kernel reached outside a buffer.
    bool check_bounds = false;

    /// If this is set, a CPU context starts no thread of its own.
    ParallelFor parallel_for = {};
    /// If this is set, a CPU context keeps no scratch: each run returns all that it took.
    Allocator allocator = {};
};

namespace detail {
class Engine;
}

/// Owns the threads or the device, and the scratch, that plans run on. Copies and plans keep them alive.
class Context {
public:
    static constexpr int max_threads = 1024;

    explicit Context(const ContextOptions& options = {});

    [[nodiscard]] Backend backend() const;
    [[nodiscard]] int threads() const;

    /// Returns the driver's name for the device, or "cpu".
    [[nodiscard]] std::string device_name() const;

    /// These let the caller order its own work with the runs. They are null on the CPU.
    [[nodiscard]] DeviceHandles handles() const;

    /// Returns when the runs that are queued on the device are done. Throws if it failed.
    void wait() const;

    /// The most scratch that any one run has used.
    [[nodiscard]] size_t scratch_high_water() const;

    [[nodiscard]] detail::Engine& engine() const { return *engine_; }

private:
    std::shared_ptr<detail::Engine> engine_;
};

}  // namespace saltern
