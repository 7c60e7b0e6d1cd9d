#pragma once

// For the translators of nodes that are one plan each.

#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {

inline Resolved resolve(Planned planned) {
    const Signature signature = signature_of(*planned.op, planned.problem);
    planned.operands = signature.inputs.size();
    return {{signature.outputs[0].shape}, std::move(planned)};
}

/// The problem that one of Saltern's exported functions stands for, without its shapes.
inline Problem exported_keys(const Translation& node, const Operator& op, size_t inputs) {
    Problem keys = Problem::parse(detail::concat(op.name, " ", node->attribute<std::string>("keys", "")));
    Translation::require(node->inputs.size() == inputs && keys.find("layout") == nullptr &&
                             keys.find("dtype") == nullptr && keys.find("activation") == nullptr,
                         "it is not as Saltern exports it");
    return keys;
}

}  // namespace saltern::onnx
