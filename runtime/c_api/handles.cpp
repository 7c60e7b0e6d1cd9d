#include "runtime/c_api/handles.h"

#include "runtime/c_api/dlpack_views.h"
#include "runtime/problem/text.h"

const saltern::StockOperator& saltern_operators::find(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const saltern::StockOperator& entry : list) {
        if (entry.op->name == name) {
            return entry;
        }
        names.push_back(entry.op->name);
    }
    saltern::detail::refuse("unknown operator '", name, "'; the operators are ",
                            saltern::detail::join(names));
}

saltern_plan::saltern_plan(saltern::Plan planned)
    : plan(std::move(planned)),
      problem(plan.signature().problem.text()),
      implementation(plan.implementation().name) {
    const saltern::Signature& signature = plan.signature();
    names.reserve(signature.inputs.size() + signature.outputs.size());
    for (const std::vector<saltern::TensorSpec>* specs : {&signature.inputs, &signature.outputs}) {
        for (const saltern::TensorSpec& spec : *specs) {
            tensors.push_back({names.emplace_back(spec.name).c_str(), spec.shape.begin(), spec.shape.rank()});
        }
    }
    const std::optional<size_t> weights = signature.packable();
    info = {.problem = problem.c_str(),
            .implementation = implementation.c_str(),
            .inputs = tensors.data(),
            .outputs = tensors.data() + signature.inputs.size(),
            .input_count = signature.inputs.size(),
            .output_count = signature.outputs.size(),
            .scratch_bytes = plan.scratch_bytes(),
            .dtype = saltern::detail::dlpack_type(signature.type),
            .weights = weights ? static_cast<int>(*weights) : -1};
}
