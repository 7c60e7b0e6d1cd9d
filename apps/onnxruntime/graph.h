#pragma once

// ONNX Runtime's graph, read into plain structures. They last only for the call that was given the graph.

#include <list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/onnxruntime/ort.h"
#include "saltern/dims.h"

namespace saltern::onnx {

struct Node;

struct Tensor {
    Ort::ConstValueInfo info;
    std::string name;
    ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    std::optional<Dims> shape = {};  ///< Nothing if the rank is unknown, and -1 for an extent that is.
    bool is_constant = false;
    bool is_graph_output = false;
    Node* producer = nullptr;
    std::vector<Node*> consumers = {};

    [[nodiscard]] bool has_floats() const { return type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }
    [[nodiscard]] bool has_integers() const { return type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64; }
    [[nodiscard]] bool is_read_only_by(const Node* node) const {
        return !is_graph_output && consumers.size() == 1 && consumers[0] == node;
    }

    /// A constant's elements, which must be of this type.
    template <typename Element>
    [[nodiscard]] std::span<const Element> elements() const {
        Ort::ConstValue value;
        Ort::ThrowOnError(info.GetInitializer(value));
        return {value.GetTensorData<Element>(), value.GetTensorTypeAndShapeInfo().GetElementCount()};
    }

    /// Its value, if it is a constant f32 that broadcasts without adding an axis.
    [[nodiscard]] std::optional<float> scalar() const;
};

struct Node {
    /// ONNX Runtime's nodes that it stands for. The last has its name and attributes.
    std::vector<Ort::ConstNode> originals;
    std::string type;  ///< A domain other than ONNX's comes first, as in "saltern.Correlation".
    std::vector<Tensor*> inputs = {};  ///< Null for one that is left out.
    std::vector<Tensor*> outputs = {};

    /// Its own, or else its result's.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] int version() const { return originals.back().GetSinceVersion(); }
    [[nodiscard]] Tensor* input(size_t index) const {
        return index < inputs.size() ? inputs[index] : nullptr;
    }

    /// For an integer, a float or a string.
    template <typename Value>
    [[nodiscard]] Value attribute(const std::string& key, Value fallback) const {
        if (const Ort::ConstOpAttr found = find(key)) {
            Ort::ThrowOnError(found.GetValue(fallback));
        }
        return fallback;
    }

    /// An attribute's elements, or none.
    template <typename Element = int64_t>
    [[nodiscard]] std::vector<Element> list(const std::string& key) const {
        std::vector<Element> elements;
        if (const Ort::ConstOpAttr found = find(key)) {
            Ort::ThrowOnError(found.GetValueArray(elements));
        }
        return elements;
    }

    [[nodiscard]] Ort::ConstOpAttr find(const std::string& key) const;
};

struct Graph {
    explicit Graph(Ort::ConstGraph original);

    std::map<std::string, Tensor> tensors;
    std::list<Node> nodes;  ///< Each comes after those that it reads from.
};

/// Makes one node of each group of nodes that spells out a SiLU, a hard swish or a GELU.
void join_activations(Graph& graph);

/// Throws if there are too many.
Dims dims_of(std::span<const int64_t> values);

}  // namespace saltern::onnx
