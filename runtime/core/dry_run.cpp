#include "runtime/core/dry_run.h"

#include "runtime/core/run.h"
#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

/// Checks each launch against the device's limits, and drops it.
class CheckingQueue final : public Queue {
public:
    explicit CheckingQueue(const WorkGroupLimits& limits) : limits_(limits) {}

    [[nodiscard]] const std::string& objection() const { return objection_; }

    DeviceMemory allocate(size_t /*bytes*/) override { return std::make_shared<char>(); }
    void fill_with_nan(void* /*memory*/, size_t /*bytes*/) override {}

    void launch(const Launch& launch) override {
        const auto& [x, y, z] = launch.threads;
        const auto& [most_x, most_y, most_z] = limits_.threads_by_axis;
        if (x * y * z > limits_.threads || x > most_x || y > most_y || z > most_z) {
            objection_ =
                concat("the kernel needs work-groups of ", Dims{x, y, z}, " threads, and the device allows ",
                       limits_.threads, " within ", Dims{most_x, most_y, most_z});
        } else if (launch.local_bytes > limits_.local_bytes) {
            objection_ = concat("the kernel needs ", launch.local_bytes,
                                " bytes of local memory, and the device has ", limits_.local_bytes);
        }
    }

private:
    WorkGroupLimits limits_;
    std::string objection_;
};

template <typename Pointer>
std::vector<BasicView<Pointer>> placeholders(std::span<const TensorSpec> specs, DataType type) {
    static char nowhere = 0;
    std::vector<BasicView<Pointer>> views;
    for (const TensorSpec& spec : specs) {
        views.push_back({.data = &nowhere, .type = type, .shape = spec.shape});
    }
    return views;
}

}  // namespace

DryRun dry_run(Engine& engine, const Launcher& launcher, const Signature& signature) {
    CheckingQueue queue(engine.device()->limits());
    DeviceWorkspace workspace(queue);
    Run run(engine, &workspace);
    std::vector<ConstView> inputs = placeholders<const void*>(signature.inputs, signature.type);
    try {
        if (const std::optional<size_t> weights = signature.packable()) {
            const View packed =
                placeholders<void*>(std::array{TensorSpec{"", launcher.packing().shape}}, DataType::f32)[0];
            launcher.pack(run, inputs[*weights], packed);
            inputs[*weights] = packed;
        }
        launcher.launch(run, inputs, placeholders<void*>(signature.outputs, signature.type));
    } catch (const Error& error) {
        return {concat("the kernel's tiles do not fit the problem (", error.what(), ")")};
    }
    return {queue.objection(), workspace.high_water()};
}

}  // namespace saltern::detail
