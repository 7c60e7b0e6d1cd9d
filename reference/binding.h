#pragma once

#include <span>
#include <vector>

#include "reference/host_tensor.h"
#include "saltern/buffer.h"
#include "saltern/plan.h"

namespace saltern::reference {

/// A plan with tensors to run on, as often as wanted. On the CPU it refers to the inputs; a device gets
/// copies. Weights are packed once.
class Binding {
public:
    Binding(const Plan& plan, std::span<const HostTensor> inputs);

    /// Returns when the outputs are complete.
    void run() const { start().wait(); }
    [[nodiscard]] Event start() const {
        return packed_ ? plan_.run(input_views_, *packed_, output_views_)
                       : plan_.run(input_views_, output_views_);
    }

    /// Returns the outputs as the last run left them. Before any run they are full of NaN.
    [[nodiscard]] const std::vector<HostTensor>& outputs();

private:
    Plan plan_;
    std::vector<HostTensor> outputs_;
    std::vector<Buffer> device_inputs_;
    std::vector<Buffer> device_outputs_;
    std::optional<PackedWeights> packed_;
    std::vector<ConstView> input_views_;
    std::vector<View> output_views_;
};

/// Runs the plan once, and returns its outputs.
std::vector<HostTensor> evaluate(const Plan& plan, std::span<const HostTensor> inputs);

}  // namespace saltern::reference
