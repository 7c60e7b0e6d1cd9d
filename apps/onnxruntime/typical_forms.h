#pragma once

#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {

/// Who runs a node is settled before any shape is given. So each extent that is dynamic gets a typical value,
/// which is followed through the nodes that Saltern knows.
class TypicalForms {
public:
    /// Notes the forms of the node's results, and returns the last work that they take. Throws if the node
    /// cannot take the forms of its inputs.
    Work follow(const Node& node, const Translation& alone);

    [[nodiscard]] Form form_of(const Tensor& tensor) const;

    /// It is zero for a tensor that is not f32.
    [[nodiscard]] double elements_of(const Tensor& tensor) const;

private:
    /// A convolution's weights and windows say more of its input than ONNX Runtime may have inferred.
    [[nodiscard]] Dims input_of(const Node& convolution) const;

    std::map<const Tensor*, Form> followed_;
};

}  // namespace saltern::onnx
