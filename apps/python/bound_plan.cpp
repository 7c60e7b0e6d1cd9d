#include "apps/python/bound_plan.h"

#include <array>
#include <bit>

#include "apps/python/tensors.h"

namespace saltern::python {

BoundPlan::BoundPlan(Plan plan, const std::vector<std::vector<int64_t>>& strides) : plan_(std::move(plan)) {
    const Signature& signature = plan_.signature();
    const auto view_of = [&](const TensorSpec& spec) {
        return View{
            .type = signature.type, .shape = spec.shape, .strides = dims_of(strides.at(inputs_.size()))};
    };
    for (const TensorSpec& input : signature.inputs) {
        inputs_.push_back(view_of(input));
    }
    output_ = view_of(signature.outputs.front());
}

void BoundPlan::run(const PackedWeights* packed, const nanobind::list& addresses) const {
    const auto address = [&](size_t index) {
        return std::bit_cast<void*>(nanobind::cast<uintptr_t>(addresses[index]));
    };
    constexpr size_t most_inputs = 5;
    std::array<ConstView, most_inputs> inputs;
    size_t count = 0;
    for (size_t index = 0; index < inputs_.size(); ++index) {
        if (packed == nullptr || plan_.signature().inputs[index].use != TensorSpec::Use::packable) {
            inputs.at(count) = inputs_[index];
            inputs[count++].data = address(index);
        }
    }
    View output = output_;
    output.data = address(inputs_.size());

    const nanobind::gil_scoped_release released;
    if (packed != nullptr) {
        plan_.run(std::span(inputs).first(count), *packed, {&output, 1});
    } else {
        plan_.run(std::span(inputs).first(count), {&output, 1});
    }
}

}  // namespace saltern::python
