#include "apps/onnxruntime/stretch.h"

#include "apps/onnxruntime/graph.h"

namespace saltern::onnx {
namespace {

Form form_of(const Ort::ConstValue& tensor, bool has_integers) {
    Form form{dims_of(tensor.GetTensorTypeAndShapeInfo().GetShape())};
    if (has_integers) {
        form.integers.assign(tensor.GetTensorData<int64_t>(),
                             tensor.GetTensorData<int64_t>() + form.shape.elements());
    }
    return form;
}

}  // namespace

Stretch::Stretch(Program program, Resources& resources)
    : OrtNodeComputeInfo{}, program_(std::move(program)), resources_(resources) {
    ort_version_supported = api_version;
    CreateState = [](OrtNodeComputeInfo* /*self*/, OrtNodeComputeContext* /*node*/,
                     void** state) -> OrtStatus* {
        *state = nullptr;
        return nullptr;
    };
    Compute = [](OrtNodeComputeInfo* self, void* /*state*/, OrtKernelContext* node) {
        return status_of([&] { static_cast<Stretch*>(self)->run(node); });
    };
    ReleaseState = [](OrtNodeComputeInfo* /*self*/, void* /*state*/) {};
}

std::shared_ptr<const Binding> Stretch::bind(const Ort::KernelContext& node, Memory memory) const {
    std::vector<Form> forms = program_.constant_forms();
    for (const Program::Port& input : program_.inputs) {
        forms[input.value] = form_of(node.GetInput(input.index), input.has_integers);
    }
    return std::make_shared<const Binding>(program_, std::move(forms), memory, resources_);
}

void Stretch::run(OrtKernelContext* node) {
    Resources::borrow_threads_of(node);
    const Ort::KernelContext context(node);
    // Only results are written, so one list serves for what is read too.
    std::vector<void*> memory(program_.values);
    Key key;
    for (const Program::Port& input : program_.inputs) {
        const Ort::ConstValue tensor = context.GetInput(input.index);
        memory[input.value] = const_cast<void*>(tensor.GetTensorRawData());
        if (!input.is_constant) {
            const auto [shape, integers] = form_of(tensor, input.has_integers);
            key.push_back(shape.rank());
            key.insert(key.end(), shape.begin(), shape.end());
            key.insert(key.end(), integers.begin(), integers.end());
        }
    }
    for (const Program::Constant& constant : program_.constants) {
        memory[constant.value] = const_cast<float*>(constant.floats.data());
    }

    const std::shared_ptr<const Binding> binding = bindings_.get(key, [&] { return bind(context, memory); });
    for (const Program::Port& output : program_.outputs) {
        const auto& [shape, integers] = binding->form(output.value);
        memory[output.value] =
            context.GetOutput(output.index, shape.begin(), shape.rank()).GetTensorMutableRawData();
        std::ranges::copy(integers, static_cast<int64_t*>(memory[output.value]));
    }
    Ort::Allocator allocator = context.GetAllocator(*cpu_);
    binding->run(std::move(memory), *allocator);
}

}  // namespace saltern::onnx
