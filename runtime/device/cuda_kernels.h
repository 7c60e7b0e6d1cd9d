#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "runtime/device/cuda_api.h"
#include "runtime/device/device.h"

namespace saltern::detail::cuda {

/// The kernels that are loaded into one CUcontext, for all its streams. They stay while any of those is in
/// use, since a graph that was captured on one may still be replayed.
class Kernels {
public:
    static std::shared_ptr<Kernels> of(const Owned& context);

    explicit Kernels(Owned context) : context_(std::move(context)) {}
    Kernels(const Kernels&) = delete;
    Kernels& operator=(const Kernels&) = delete;
    ~Kernels();

    /// The driver compiles a kernel's PTX for its own card when it is first asked for. The context must be
    /// current.
    void* find(const Launch& launch);

private:
    /// The source, the cap on registers, and whether it runs in place.
    using Build = std::tuple<const char*, uintptr_t, bool>;

    [[nodiscard]] Owned load(const Build& build) const;

    Owned context_;
    std::mutex mutex_;
    std::map<Build, Owned> modules_;
    std::map<std::pair<Build, const char*>, void*> functions_;
};

}  // namespace saltern::detail::cuda
