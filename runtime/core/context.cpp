#include "saltern/context.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <tuple>

#include "runtime/core/engine.h"
#include "runtime/core/process.h"
#include "runtime/problem/names.h"
#include "runtime/problem/text.h"

namespace saltern {
namespace detail {
namespace {

ContextOptions resolved(ContextOptions options) {
    if (options.threads < 0 || options.threads > Context::max_threads) {
        refuse("threads=", options.threads, " must be from 1 to ", Context::max_threads,
               ", or 0 for all CPUs");
    }
    if (options.check_bounds && options.backend != Backend::opencl) {
        fail(ErrorKind::unsupported, "check_bounds is for backend=opencl, not ", name_of(options.backend));
    }
    if (options.backend == Backend::cpu &&
        (options.handles.context != nullptr || options.handles.queue != nullptr)) {
        refuse("device handles were given, but backend=cpu");
    }
    if ((options.allocator.allocate == nullptr) != (options.allocator.release == nullptr)) {
        refuse("an allocator needs both allocate and release");
    }
    if (options.backend != Backend::cpu &&
        (options.parallel_for.run != nullptr || options.allocator.allocate != nullptr)) {
        fail(ErrorKind::unsupported, "parallel_for and allocator are for backend=cpu, not ",
             name_of(options.backend));
    }
    if (options.threads == 0) {
        options.threads = std::min(default_threads(), Context::max_threads);
    }
    return options;
}

int verbosity_from_environment() {
    const char* level = std::getenv("SALTERN_VERBOSE");
    return level == nullptr ? 0 : static_cast<int>(std::clamp(std::strtol(level, nullptr, 10), 0L, 2L));
}

/// The compiler's check also tests whether the operating system saves the wide registers.
Isa processor_isa() {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        return Isa::baseline;
    }
    const bool skylake = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                         __builtin_cpu_supports("avx512dq");
    return skylake ? Isa::avx512 : Isa::avx2;
#else
    return Isa::baseline;
#endif
}

/// A driver's threads do not survive a fork, and in the child its calls would wait for them for ever.
bool driver_inherited(Backend backend) {
    static std::array<std::atomic<uint32_t>, backend_names.size()> first_used_in{};
    uint32_t generation = 0;
    return !first_used_in.at(static_cast<size_t>(backend))
                .compare_exchange_strong(generation, process_generation()) &&
           generation != process_generation();
}

void check_driver(Backend backend) {
    if (driver_inherited(backend)) {
        fail(ErrorKind::device, "backend=", name_of(backend),
             " was in use before a fork, and cannot be used in the child");
    }
}

}  // namespace

Engine::Engine(const ContextOptions& options)
    : options_(resolved(options)),
      verbosity_(verbosity_from_environment()),
      pool_(options_.threads, options_.parallel_for),
      workspaces_(options_.threads, options_.allocator) {
    prepare_thread();
    if (options_.backend != Backend::cpu) {
        check_driver(options_.backend);
        link_gpu_hooks();
        device_ = options_.backend == Backend::cuda ? open_cuda(options_) : open_opencl(options_);
        device_workspace_ = std::make_unique<DeviceWorkspace>(*device_);
        processors_ = device_->multiprocessors();
    }
}

Engine::~Engine() {
    if (device_ && driver_inherited(options_.backend)) {
        std::ignore = device_workspace_.release();
        std::ignore = device_.release();
    }
}

Device* Engine::device() const {
    if (device_) {
        check_driver(options_.backend);
    }
    return device_.get();
}

std::string Engine::obstacle_to(const TargetInfo& target) const {
    if (target.system.empty()) {
        return {};
    }
    if (target.isa > processor_isa()) {
        return concat("this processor cannot run ", target.name);
    }
    if (target.isa > options_.max_isa) {
        return concat("the context's max_isa is below ", target.name);
    }
    return {};
}

}  // namespace detail

Context::Context(const ContextOptions& options) : engine_(std::make_shared<detail::Engine>(options)) {}

Backend Context::backend() const {
    return engine_->options().backend;
}

std::string Context::device_name() const {
    return engine_->device() != nullptr ? engine_->device()->name() : "cpu";
}

DeviceHandles Context::handles() const {
    return engine_->device() != nullptr ? engine_->device()->handles() : DeviceHandles{};
}

void Context::wait() const {
    if (const detail::Device* device = engine_->device()) {
        device->finish();
    }
}

int Context::threads() const {
    return engine_->options().threads;
}

size_t Context::scratch_high_water() const {
    const detail::DeviceWorkspace* on_device = engine_->device_workspace();
    return on_device != nullptr ? on_device->high_water() : engine_->workspaces().high_water();
}

}  // namespace saltern
