#include "runtime/device/cuda_kernels.h"

#include "runtime/problem/arithmetic.h"
#include "runtime/problem/targets.h"

namespace saltern::detail::cuda {
namespace {

/// A block's threads share 65536 registers. Warps are allotted in fours, and a thread's registers in eights.
uintptr_t register_cap(const Launch& launch) {
    static const int most = find_target("cuda").registers;
    const int64_t threads = launch.threads[0] * launch.threads[1] * launch.threads[2];
    return std::min<int64_t>(most, 65536 / round_up(threads, 128) / 8 * 8);
}

/// Makes each load through the read-only cache an ordinary one.
std::string with_coherent_loads(std::string ptx) {
    constexpr std::string_view load = "ld.global";
    constexpr std::string_view read_only = ".nc";
    const std::string both = concat(load, read_only);
    for (size_t at = ptx.find(both); at != std::string::npos; at = ptx.find(both, at)) {
        ptx.erase(at + load.size(), read_only.size());
    }
    return ptx;
}

}  // namespace

std::shared_ptr<Kernels> Kernels::of(const Owned& context) {
    static std::mutex mutex;
    static std::map<void*, std::weak_ptr<Kernels>> in_use;
    const std::scoped_lock lock(mutex);
    std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Kernels> kernels = in_use[context.get()].lock();
    if (!kernels) {
        in_use[context.get()] = kernels = std::make_shared<Kernels>(context);
    }
    return kernels;
}

// NOLINTNEXTLINE(bugprone-exception-escape): `api()` throws only the first time.
Kernels::~Kernels() {
    // Queued kernels must finish before they are unloaded, and their streams may be gone by now.
    const Current current(context_.get());
    api().finish_context();
}

Owned Kernels::load(const Build& build) const {
    auto [source, registers, in_place] = build;
    const std::string coherent = in_place ? with_coherent_loads(source) : "";
    int option = option_max_registers;
    void* module = nullptr;
    check(api().load_module(&module, in_place ? coherent.c_str() : source, 1, &option, &registers),
          "load a kernel");
    return owned(module, context_, api().unload_module);
}

void* Kernels::find(const Launch& launch) {
    const Build build = {launch.source, register_cap(launch), launch.is_in_place()};
    const std::scoped_lock lock(mutex_);
    void*& function = functions_[{build, launch.entry}];
    if (function == nullptr) {
        Owned& module = modules_[build];
        if (!module) {
            module = load(build);
        }
        check(api().find_function(&function, module.get(), launch.entry), "find a kernel");
    }
    return function;
}

}  // namespace saltern::detail::cuda
