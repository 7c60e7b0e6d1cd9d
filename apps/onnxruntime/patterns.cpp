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

/// Follows the nodes that lead only to one product, and notes those that it has passed.
class Product {
public:
    explicit Product(Node& last) : last_(last) { expand(last); }

    /// Returns the activation that the product is, and sets `x` to its argument.
    std::string_view activation(Tensor*& x) {
        const bool is_halved = std::erase_if(factors_, [](const Factor& factor) {
                                   return factor.tensor->scalar() == 0.5F;
                               }) == 1;
        for (size_t gate = 0; gate < 2 && factors_.size() == 2 && is_halved == (passed.size() == 1); ++gate) {
            x = factors_[1 - gate].tensor;
            Node* node = private_producer(factors_[gate].tensor, factors_[gate].reader);
            if (const std::string_view type = node == nullptr ? ""
                                              : is_halved     ? as_gelu(*node, x)
                                                              : as_gated(*node, x);
                !type.empty()) {
                return type;
            }
        }
        return {};
    }

    std::vector<Node*> passed;

private:
    struct Factor {
        Tensor* tensor;
        Node* reader;
    };

    static Node* private_producer(const Tensor* tensor, const Node* reader) {
        return tensor != nullptr && tensor->is_read_only_by(reader) ? tensor->producer : nullptr;
    }

    /// The operand of a node of that type whose other operand is this constant, or null.
    static Tensor* beside(const Node* node, std::string_view type, double constant) {
        for (size_t side = type == "Div" ? 1 : 0; node != nullptr && node->type == type && side < 2; ++side) {
            if (is_near(node->inputs[side]->scalar().value_or(0), constant)) {
                return node->inputs[1 - side];
            }
        }
        return nullptr;
    }

    void expand(Node& product) {
        for (Tensor* tensor : product.inputs) {
            Node* inner = private_producer(tensor, &product);
            if (&product == &last_ && passed.empty() && inner != nullptr && inner->type == "Mul") {
                passed.push_back(inner);
                expand(*inner);
            } else {
                factors_.push_back({tensor, &product});
            }
        }
    }

    std::string_view as_gated(Node& gate, const Tensor* x) {
        const bool is_hard = gate.type == "HardSigmoid" && is_near(gate.attribute("alpha", 0.2F), 1.0 / 6) &&
                             gate.attribute("beta", 0.5F) == 0.5F;
        if (gate.input(0) != x || (!is_hard && gate.type != "Sigmoid")) {
            return {};
        }
        passed.push_back(&gate);
        return is_hard ? "HardSwish" : "Swish";
    }

    /// The gate is 1 + erf(x / sqrt(2)).
    std::string_view as_gelu(Node& gate, const Tensor* x) {
        Node* erf = private_producer(beside(&gate, "Add", 1), &gate);
        Node* scaled = erf != nullptr && erf->type == "Erf" ? private_producer(erf->inputs[0], erf) : nullptr;
        if (beside(scaled, "Div", std::numbers::sqrt2) != x &&
            beside(scaled, "Mul", 1 / std::numbers::sqrt2) != x) {
            return {};
        }
        passed.insert(passed.end(), {&gate, erf, scaled});
        return "Gelu";
    }

    Node& last_;
    std::vector<Factor> factors_;
};

}  // namespace

void join_activations(Graph& graph) {
    for (Node& node : graph.nodes) {
        if (node.type != "Mul") {
            continue;
        }
        Product product(node);
        Tensor* x = nullptr;
        const std::string_view type = product.activation(x);
        if (type.empty()) {
            continue;
        }
        for (Node* part : product.passed) {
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
