#pragma once

// Turns ONNX nodes into a program's steps. Each file in nodes/ has the translators for one kind of node.

#include <map>

#include "apps/onnxruntime/graph.h"
#include "apps/onnxruntime/program.h"
#include "runtime/problem/text.h"

namespace saltern::onnx {

/// What a node is to a stretch of the model.
enum class Role {
    layer,       ///< The reason for the stretch.
    activation,  ///< A convolution can apply it to its input.
    reordering,  ///< It costs nothing here, and a pass over the tensor in ONNX Runtime.
    other,
};

class Translation;

struct Translator {
    std::string_view type;
    Role role;
    /// Returns the node's outputs. Throws an `Error` that says why if Saltern cannot run the node.
    Values (*translate)(Translation& node);
};

using Translators = std::span<const Translator>;
Translators layer_translators();
Translators sampling_translators();
Translators elementwise_translators();
Translators pooling_translators();
Translators resizing_translators();
Translators view_translators();
/// These are for nodes that give integers.
Translators shape_translators();

/// Returns null if there is none.
const Translator* translator_of(const Node& node);

/// A program that is being written, and the node that is being added to it.
class Translation {
public:
    /// Throws if Saltern cannot run the node.
    void add(const Node& node, const Translator& translator);

    /// Makes the program stand in for this node of ONNX Runtime's.
    [[nodiscard]] Program finish(Ort::ConstNode fused) &&;

    [[nodiscard]] const Program& program() const { return program_; }

    /// Returns the value of a tensor that the program reads or writes.
    [[nodiscard]] std::optional<Value> find(const Tensor* tensor) const;

    // The rest is for translators.

    const Node* operator->() const { return node_; }

    /// Declines the node, with these words as the reason, unless the condition holds.
    template <typename... Parts>
    static void require(bool condition, const Parts&... reason) {
        if (!condition) {
            detail::fail(ErrorKind::unsupported, reason...);
        }
    }

    Value input(size_t index);
    Values inputs();

    /// An input of integers. If that is left out, the attribute that older versions have in its place, or
    /// none.
    Value integers(size_t index, const std::string& attribute = "");

    /// The values of an input that must be a constant. One that is left out has none.
    [[nodiscard]] std::vector<float> constant_floats(size_t index) const;
    [[nodiscard]] std::vector<int64_t> constant_integers(size_t index,
                                                         const std::string& attribute = "") const;

    Value constant(const Dims& shape, std::vector<float> floats);
    Value step(Values inputs, Operation operation);

private:
    Value value_of(const Tensor& tensor);

    Program program_;
    std::map<std::string, std::pair<Value, const Tensor*>> known_;
    const Node* node_ = nullptr;
};

/// Counts a negative axis from the end. Throws if there is no such axis.
int axis_in(int rank, int64_t axis);

}  // namespace saltern::onnx
