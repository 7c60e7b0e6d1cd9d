// Exporters write some activations as several nodes, and ONNX Runtime expands others before a provider sees
// them.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "apps/onnxruntime/graph.h"

namespace saltern::onnx {
namespace {

/// Exporters round their constants in different ways.
bool is_near(float value, double wanted) {
    return std::abs(value - wanted) < 2e-7 * wanted;
}

struct Match {
    std::string_view type;
    Tensor* x;
    std::vector<Node*> parts;  ///< All but the last node.
};

/// The tensor's producer, if that is of this type and nothing but `reader` sees its result. Otherwise null.
Node* private_producer(const Tensor* tensor, const Node* reader, std::string_view type) {
    const bool is_private =
        tensor != nullptr && tensor->is_read_only_by(reader) && tensor->producer != nullptr;
    return is_private && tensor->producer->type == type ? tensor->producer : nullptr;
}

/// The node's operand beside this constant, or null.
Tensor* beside(const Node* node, double constant) {
    for (size_t side = 0; node != nullptr && side < 2; ++side) {
        if (is_near(node->inputs[side]->scalar().value_or(0), constant) &&
            (side == 1 || node->type != "Div")) {
            return node->inputs[1 - side];
        }
    }
    return nullptr;
}

/// x times a sigmoid of x, or a hard one.
std::optional<Match> as_swish(const Node& product) {
    for (const size_t side : {0, 1}) {
        Tensor* x = product.inputs[1 - side];
        if (Node* gate = private_producer(product.inputs[side], &product, "Sigmoid");
            gate != nullptr && gate->inputs[0] == x) {
            return Match{"Swish", x, {gate}};
        }
        if (Node* gate = private_producer(product.inputs[side], &product, "HardSigmoid");
            gate != nullptr && gate->inputs[0] == x && is_near(gate->attribute("alpha", 0.2F), 1.0 / 6) &&
            gate->attribute("beta", 0.5F) == 0.5F) {
            return Match{"HardSwish", x, {gate}};
        }
    }
    return std::nullopt;
}

/// The nodes of 1 + erf(x / sqrt(2)), if the tensor is that.
std::vector<Node*> as_erf_gate(const Tensor* tensor, const Node* reader, const Tensor* x) {
    Node* sum = private_producer(tensor, reader, "Add");
    Node* erf = private_producer(beside(sum, 1), sum, "Erf");
    for (const auto& [type, constant] :
         {std::pair("Div", std::numbers::sqrt2), {"Mul", 1 / std::numbers::sqrt2}}) {
        if (Node* scaled = erf != nullptr ? private_producer(erf->inputs[0], erf, type) : nullptr;
            beside(scaled, constant) == x) {
            return {sum, erf, scaled};
        }
    }
    return {};
}

/// The product of x, a half and the gate, in any order.
std::optional<Match> as_gelu(const Node& product) {
    for (const size_t side : {0, 1}) {
        Node* inner = private_producer(product.inputs[side], &product, "Mul");
        if (inner == nullptr) {
            continue;
        }
        const std::array factors = {inner->inputs[0], inner->inputs[1], product.inputs[1 - side]};
        std::array<size_t, 3> order = {0, 1, 2};
        do {
            const auto [x, half, gate] = order;
            std::vector<Node*> parts =
                as_erf_gate(factors.at(gate), gate == 2 ? &product : inner, factors.at(x));
            if (!parts.empty() && factors.at(half)->scalar() == 0.5F) {
                parts.push_back(inner);
                return Match{"Gelu", factors.at(x), parts};
            }
        } while (std::ranges::next_permutation(order).found);
    }
    return std::nullopt;
}

std::optional<Match> as_activation(const Node& product) {
    const std::optional<Match> swish = as_swish(product);
    return swish ? swish : as_gelu(product);
}

}  // namespace

void join_activations(Graph& graph) {
    for (Node& node : graph.nodes) {
        const std::optional<Match> match = node.type == "Mul" ? as_activation(node) : std::nullopt;
        if (!match) {
            continue;
        }
        const auto& [type, x, parts] = *match;
        for (Node* part : parts) {
            node.originals.insert(node.originals.begin(), part->originals.begin(), part->originals.end());
            part->originals.clear();
        }
        std::erase_if(x->consumers,
                      [&](const Node* reader) { return reader == &node || reader->originals.empty(); });
        x->consumers.push_back(&node);
        node.type = type;
        node.inputs = {x};
    }
    graph.nodes.remove_if([](const Node& node) { return node.originals.empty(); });
}

}  // namespace saltern::onnx
