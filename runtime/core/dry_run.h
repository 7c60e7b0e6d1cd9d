#pragma once

#include <string>
#include <vector>

#include "runtime/core/run.h"
#include "saltern/operator.h"

namespace saltern::detail {

/// Only a GPU kernel's own host code knows its threads, its local memory and its scratch. So a dry run goes
/// through a whole run on the engine's device, and compiles each kernel in place of launching it. Whoever
/// makes one must hold the engine's `queueing`.
class DryRun final : Queue {
public:
    explicit DryRun(Engine& engine)
        : device_(*engine.device()),
          limits_(device_.limits()),
          workspace_(*this, this),
          run_(engine, &workspace_) {}

    [[nodiscard]] Run& run() { return run_; }

    /// Why a real run would fail, if it would.
    [[nodiscard]] const std::string& objection() const { return objection_; }
    /// Whether the run ended because the driver could not compile a kernel, which is no fault of the
    /// problem's.
    [[nodiscard]] bool driver_failed() const { return is_preparing_; }
    [[nodiscard]] size_t scratch_bytes() const { return workspace_.high_water(); }

private:
    DeviceMemory allocate(size_t /*bytes*/) override { return nullptr; }
    void fill_with_nan(const View& /*dense*/) override {}
    void launch(const Launch& launch) override;

    Device& device_;
    WorkGroupLimits limits_;
    std::string objection_;
    bool is_preparing_ = false;
    DeviceWorkspace workspace_;
    Run run_;
};

/// Dense views that only a dry run may be given. No two overlap.
template <typename Pointer>
std::vector<BasicView<Pointer>> placeholders(std::span<const TensorSpec> specs, DataType type) {
    static std::array<char, 8> nowhere{};
    std::vector<BasicView<Pointer>> views;
    for (const TensorSpec& spec : specs) {
        views.push_back({.data = &nowhere.at(views.size()), .type = type, .shape = spec.shape});
    }
    return views;
}

}  // namespace saltern::detail
