#include "reference/binding.h"

#include "reference/trial.h"

namespace saltern::reference {

Binding::Binding(const Plan& plan, std::span<const HostTensor> inputs)
    : plan_(plan), outputs_(blank_outputs(plan.signature())) {
    const bool on_device = plan.context().backend() != Backend::cpu;
    const auto upload = [&](std::vector<Buffer>& buffers, const HostTensor& tensor) {
        const Buffer& buffer = buffers.emplace_back(plan.context(), tensor.type(), tensor.shape());
        buffer.upload(tensor.view().data);
        return buffer.view();
    };
    for (const HostTensor& input : inputs) {
        input_views_.push_back(on_device ? upload(device_inputs_, input) : input.view());
    }
    if (const std::optional<size_t> weights = plan.signature().packable()) {
        packed_ = plan.pack(input_views_[*weights]);
        input_views_.erase(input_views_.begin() + static_cast<ptrdiff_t>(*weights));
    }
    for (HostTensor& output : outputs_) {
        output_views_.push_back(on_device ? upload(device_outputs_, output) : output.view());
    }
}

const std::vector<HostTensor>& Binding::outputs() {
    for (size_t i = 0; i < device_outputs_.size(); ++i) {
        device_outputs_[i].download(outputs_[i].view().data);
    }
    return outputs_;
}

std::vector<HostTensor> evaluate(const Plan& plan, std::span<const HostTensor> inputs) {
    Binding binding(plan, inputs);
    binding.run();
    return binding.outputs();
}

}  // namespace saltern::reference
