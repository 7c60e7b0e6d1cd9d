#include "tests/reference/binding.h"

#include "tests/reference/trial.h"

namespace saltern::reference {

Binding::Binding(const Plan& plan, std::span<const HostTensor> inputs)
    : plan_(plan), outputs_(blank_outputs(plan.signature())) {
    for (const HostTensor& input : inputs) {
        input_views_.push_back(input.view());
    }
    for (HostTensor& output : outputs_) {
        output_views_.push_back(output.view());
    }
}

std::vector<HostTensor> evaluate(const Plan& plan, std::span<const HostTensor> inputs) {
    Binding binding(plan, inputs);
    binding.run();
    return binding.outputs();
}

}  // namespace saltern::reference
