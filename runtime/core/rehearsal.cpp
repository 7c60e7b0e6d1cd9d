#include "runtime/core/rehearsal.h"

#include "runtime/core/run.h"
#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

class Understudy final : public Queue {
public:
    explicit Understudy(const WorkGroupLimits& limits) : limits_(limits) {}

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
std::vector<BasicView<Pointer>> props(std::span<const TensorSpec> specs, DataType type) {
    static char nowhere = 0;
    std::vector<BasicView<Pointer>> views;
    for (const TensorSpec& spec : specs) {
        views.push_back({.data = &nowhere, .type = type, .shape = spec.shape});
    }
    return views;
}

}  // namespace

Rehearsal rehearse(Engine& engine, const Implementation& row, const Launcher& launcher,
                   const Signature& signature) {
    const Device* device = engine.device();
    if (device == nullptr && row.origin == "manual") {
        return {"", launcher.scratch_bytes()};
    }
    Understudy queue(device != nullptr ? device->limits() : WorkGroupLimits{});
    DeviceWorkspace workspace(queue);
    Run run(engine, &workspace);
    if (device == nullptr) {
        run.only_query(row.kernels.first(1));
    }
    std::vector<ConstView> inputs = props<const void*>(signature.inputs, signature.type);
    try {
        if (const std::optional<size_t> weights = signature.packable()) {
            const View packed =
                props<void*>(std::array{TensorSpec{"", launcher.packing().shape}}, DataType::f32)[0];
            if (device != nullptr) {
                launcher.pack(run, inputs[*weights], packed);
            }
            inputs[*weights] = packed;
        }
        launcher.launch(run, inputs, props<void*>(signature.outputs, signature.type));
    } catch (const Error& error) {
        return {concat("the kernel's tiles do not fit the problem (", error.what(), ")")};
    }
    return {queue.objection(), device != nullptr ? workspace.high_water() : launcher.scratch_bytes()};
}

}  // namespace saltern::detail
