#include "apps/onnxruntime/graph.h"

namespace saltern::onnx {
namespace {

Tensor read_tensor(Ort::ConstValueInfo info) {
    Tensor tensor{.info = info,
                  .name = info.GetName(),
                  .is_constant = info.IsConstantInitializer(),
                  .is_graph_output = info.IsGraphOutput()};
    const OrtTypeInfo* known = nullptr;
    const Ort::Status status(Ort::GetApi().GetValueInfoTypeInfo(info, &known));
    if (known == nullptr || Ort::ConstTypeInfo(known).GetONNXType() != ONNX_TYPE_TENSOR) {
        return tensor;
    }
    const auto described = Ort::ConstTypeInfo(known).GetTensorTypeAndShapeInfo();
    if (described.GetDimensionsCount() <= Dims::max_rank) {
        tensor.type = described.GetElementType();
        tensor.shape = described.HasShape() ? std::optional(dims_of(described.GetShape())) : std::nullopt;
    }
    return tensor;
}

std::string type_of(Ort::ConstNode node) {
    const std::string domain = node.GetDomain();
    std::string type = node.GetOperatorType();
    if (domain.empty() || domain == "ai.onnx") {
        return type;
    }
    // An exported function's name ends in a digest of its keys.
    return domain + "." + (domain == "saltern" ? type.substr(0, type.find('_')) : type);
}

}  // namespace

Dims dims_of(std::span<const int64_t> values) {
    Dims dims;
    for (const int64_t value : values) {
        dims.push_back(value);
    }
    return dims;
}

std::optional<float> Tensor::scalar() const {
    return is_constant && has_floats() && shape && shape->rank() == 0 ? std::optional(elements<float>()[0])
                                                                      : std::nullopt;
}

std::string Node::name() const {
    const std::string own = originals.back().GetName();
    return own.empty() && !outputs.empty() && outputs[0] != nullptr ? outputs[0]->name : own;
}

Ort::ConstOpAttr Node::find(const std::string& key) const {
    for (const Ort::ConstOpAttr& attribute : originals.back().GetAttributes()) {
        if (attribute.GetName() == key) {
            return attribute;
        }
    }
    return {};
}

Graph::Graph(Ort::ConstGraph original) {
    const auto tensor_of = [&](Ort::ConstValueInfo info) -> Tensor* {
        if (info == nullptr) {
            return nullptr;
        }
        const auto found = tensors.find(info.GetName());
        return &(found != tensors.end() ? found : tensors.emplace(info.GetName(), read_tensor(info)).first)
                    ->second;
    };
    for (const Ort::ConstNode& each : original.GetNodes()) {
        Node& node = nodes.emplace_back(Node{{each}, type_of(each)});
        // What a subgraph reads from outside counts among its node's inputs.
        for (const auto& infos : {each.GetInputs(), each.GetImplicitInputs()}) {
            for (const Ort::ConstValueInfo& info : infos) {
                if (Tensor* input = node.inputs.emplace_back(tensor_of(info))) {
                    input->consumers.push_back(&node);
                }
            }
        }
        for (const Ort::ConstValueInfo& info : each.GetOutputs()) {
            if (Tensor* output = node.outputs.emplace_back(tensor_of(info))) {
                output->producer = &node;
            }
        }
    }
    join_activations(*this);
}

}  // namespace saltern::onnx
