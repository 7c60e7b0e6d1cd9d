#pragma once

#include <span>
#include <vector>

#include "saltern/plan.h"
#include "tests/reference/host_tensor.h"

namespace saltern::reference {

/// A plan with tensors to run on, as often as wanted. It refers to the inputs.
class Binding {
public:
    Binding(const Plan& plan, std::span<const HostTensor> inputs);

    /// Returns when the outputs are complete.
    void run() const { plan_.run(input_views_, output_views_); }

    /// As the last run left them. Before that, full of NaN.
    [[nodiscard]] const std::vector<HostTensor>& outputs() { return outputs_; }

private:
    Plan plan_;
    std::vector<HostTensor> outputs_;
    std::vector<ConstView> input_views_;
    std::vector<View> output_views_;
};

/// Runs once.
std::vector<HostTensor> evaluate(const Plan& plan, std::span<const HostTensor> inputs);

}  // namespace saltern::reference
