#include "apps/onnxruntime/translation.h"

#include <algorithm>

namespace saltern::onnx {

const Translator* translator_of(const Node& node) {
    const bool gives_integers =
        !node.outputs.empty() && node.outputs[0] != nullptr && node.outputs[0]->has_integers();
    for (const Translators& kind :
         gives_integers ? std::vector{shape_translators()}
                        : std::vector{layer_translators(), sampling_translators(), elementwise_translators(),
                                      pooling_translators(), resizing_translators(), view_translators()}) {
        if (const auto found = std::ranges::find(kind, node.type, &Translator::type); found != kind.end()) {
            return &*found;
        }
    }
    return nullptr;
}

int axis_in(int rank, int64_t axis) {
    if (axis < -rank || axis >= rank) {
        detail::refuse("axis=", axis, " is not among the tensor's ", rank, " axes");
    }
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void Translation::add(const Node& node, const Translator& translator) {
    node_ = &node;
    const Values results = translator.translate(*this);
    for (size_t index = 0; index < node.outputs.size(); ++index) {
        if (const Tensor* output = node.outputs[index]) {
            require(index < results.size(), "it has a further output");
            require(output->has_floats() || output->has_integers(),
                    "its result has too many axes, or no known type");
            known_[output->name] = {results[index], output};
        }
    }
}

Program Translation::finish(Ort::ConstNode fused) && {
    const std::vector<Ort::ConstValueInfo> inputs = fused.GetInputs();
    for (size_t index = 0; index < inputs.size(); ++index) {
        if (const auto found = known_.find(inputs[index].GetName()); found != known_.end()) {
            const auto [value, tensor] = found->second;
            program_.inputs.push_back({index, value, tensor->has_integers(), tensor->is_constant});
        }
    }
    for (const Ort::ConstValueInfo& output : fused.GetOutputs()) {
        const auto [value, tensor] = known_.at(output.GetName());
        node_ = tensor->producer;
        // An output is a concatenation of one part, so that the same rule spares both their copies.
        const auto copy = [](Forms forms) { return Resolved{forms[0], Concatenation{-1}}; };
        program_.outputs.push_back({program_.outputs.size(),
                                    tensor->has_integers() ? value : step({value}, copy),
                                    tensor->has_integers()});
    }
    return std::move(program_);
}

std::optional<Value> Translation::find(const Tensor* tensor) const {
    const auto found = tensor != nullptr ? known_.find(tensor->name) : known_.end();
    return found != known_.end() ? std::optional(found->second.first) : std::nullopt;
}

Value Translation::value_of(const Tensor& tensor) {
    const auto [found, is_new] = known_.try_emplace(tensor.name, program_.values, &tensor);
    program_.values += is_new ? 1 : 0;
    return found->second.first;
}

Value Translation::input(size_t index) {
    const Tensor* tensor = node_->input(index);
    require(tensor != nullptr && tensor->has_floats(), "its tensors are not f32");
    return value_of(*tensor);
}

Values Translation::inputs() {
    Values values;
    for (size_t index = 0; index < node_->inputs.size(); ++index) {
        values.push_back(input(index));
    }
    return values;
}

Value Translation::integers(size_t index, const std::string& attribute) {
    if (const Tensor* tensor = node_->input(index); tensor != nullptr && !tensor->is_constant) {
        require(tensor->has_integers(), "its indices are not 64-bit");
        return value_of(*tensor);
    }
    std::vector<int64_t> values = constant_integers(index, attribute);
    const Dims shape = node_->input(index) != nullptr ? node_->input(index)->shape.value_or(Dims())
                                                      : Dims{std::ssize(values)};
    return program_.constants.emplace_back(Program::Constant{program_.values++, {shape, std::move(values)}})
        .value;
}

std::vector<float> Translation::constant_floats(size_t index) const {
    const Tensor* tensor = node_->input(index);
    if (tensor == nullptr) {
        return {};
    }
    require(tensor->is_constant && tensor->has_floats(), "'", tensor->name, "' is no constant f32");
    const std::span<const float> elements = tensor->elements<float>();
    return {elements.begin(), elements.end()};
}

std::vector<int64_t> Translation::constant_integers(size_t index, const std::string& attribute) const {
    const Tensor* tensor = node_->input(index);
    if (tensor == nullptr) {
        return node_->list(attribute);
    }
    require(tensor->is_constant && tensor->has_integers(), "'", tensor->name,
            "' is no constant 64-bit integer");
    const std::span<const int64_t> elements = tensor->elements<int64_t>();
    return {elements.begin(), elements.end()};
}

Value Translation::constant(const Dims& shape, std::vector<float> floats) {
    return program_.constants.emplace_back(Program::Constant{program_.values++, {shape}, std::move(floats)})
        .value;
}

Value Translation::step(Values inputs, Operation operation) {
    return program_.steps
        .emplace_back(Step{node_->name(), std::move(inputs), program_.values++, std::move(operation)})
        .result;
}

}  // namespace saltern::onnx
