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

using Bytes = std::span<const std::byte>;

Bytes bytes_of(const auto& tensor) {
    return {static_cast<const std::byte*>(tensor.GetTensorRawData()), tensor.GetTensorSizeInBytes()};
}

bool is_misaligned(Bytes bytes) {
    return reinterpret_cast<uintptr_t>(bytes.data()) % alignof(float) != 0;
}

bool overlap(Bytes one, Bytes other) {
    return std::less()(one.data(), other.data() + other.size()) &&
           std::less()(other.data(), one.data() + one.size());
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

std::shared_ptr<const Binding> Stretch::bind(const Ort::KernelContext& node) const {
    std::vector<Form> forms = program_.constant_forms();
    for (const Program::Port& input : program_.inputs) {
        forms[input.value] = form_of(node.GetInput(input.index), input.has_integers);
    }
    return std::make_shared<const Binding>(program_, std::move(forms), constants_, resources_);
}

std::vector<void*> Stretch::place_constants(const Ort::KernelContext& node) {
    // Only results are written, so one list serves for what is read too.
    std::vector<void*> memory(program_.values);
    for (const Program::Constant& constant : program_.constants) {
        memory[constant.value] = const_cast<float*>(constant.floats.data());
    }
    for (const Program::Port& input : program_.inputs) {
        if (input.is_constant) {
            // A file of external data has no gaps, so a tensor in it may start at any byte.
            const Bytes bytes = bytes_of(node.GetInput(input.index));
            memory[input.value] = is_misaligned(bytes)
                                      ? realigned_.emplace_back(bytes.begin(), bytes.end()).data()
                                      : const_cast<std::byte*>(bytes.data());
        }
    }
    return memory;
}

Stretch::Key Stretch::key_of(const Ort::KernelContext& node) const {
    Key key;
    for (const Program::Port& input : program_.inputs) {
        if (!input.is_constant) {
            const auto [shape, integers] = form_of(node.GetInput(input.index), input.has_integers);
            key.push_back(shape.rank());
            key.insert(key.end(), shape.begin(), shape.end());
            key.insert(key.end(), integers.begin(), integers.end());
        }
    }
    return key;
}

void Stretch::run(OrtKernelContext* node) {
    Resources::borrow_threads_of(node);
    const Ort::KernelContext context(node);
    std::call_once(has_constants_, [&] { constants_ = place_constants(context); });
    const std::shared_ptr<const Binding> binding =
        bindings_.get(key_of(context), [&] { return bind(context); });

    std::vector<void*> memory = constants_;
    std::vector<Bytes> results;
    for (const Program::Port& output : program_.outputs) {
        const auto& [shape, integers] = binding->form(output.value);
        Ort::UnownedValue tensor = context.GetOutput(output.index, shape.begin(), shape.rank());
        memory[output.value] = tensor.GetTensorMutableRawData();
        std::ranges::copy(integers, static_cast<int64_t*>(memory[output.value]));
        results.push_back(bytes_of(tensor));
    }
    Copies copies;
    for (const Program::Port& input : program_.inputs) {
        if (!input.is_constant) {
            // A caller may bind one buffer as both an input and an output.
            const Bytes bytes = bytes_of(context.GetInput(input.index));
            const bool needs_copy = is_misaligned(bytes) || std::ranges::any_of(results, [&](Bytes result) {
                                        return overlap(bytes, result);
                                    });
            memory[input.value] = needs_copy ? copies.emplace_back(bytes.begin(), bytes.end()).data()
                                             : const_cast<std::byte*>(bytes.data());
        }
    }
    Ort::Allocator allocator = context.GetAllocator(*cpu_);
    binding->run(std::move(memory), *allocator);
}

}  // namespace saltern::onnx
