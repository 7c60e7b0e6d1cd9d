#include "apps/onnxruntime/partition.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "apps/onnxruntime/estimator.h"

namespace saltern::onnx {
namespace {

using Nodes = std::vector<const Node*>;

Nodes producers_of(const Node& node) {
    Nodes nodes;
    for (const Tensor* input : node.inputs) {
        if (input != nullptr && input->producer != nullptr) {
            nodes.push_back(input->producer);
        }
    }
    return nodes;
}

Nodes consumers_of(const Node& node) {
    Nodes nodes;
    for (const Tensor* output : node.outputs) {
        if (output != nullptr) {
            nodes.insert(nodes.end(), output->consumers.begin(), output->consumers.end());
        }
    }
    return nodes;
}

class Partitioner {
public:
    Partitioner(const Graph& graph, Policy policy, Resources& resources)
        : graph_(graph), policy_(policy), estimator_(resources) {
        for (const Node& node : graph.nodes) {
            consider(node);
        }
        // A node that is given back may cut a stretch in two, or leave others at its ends.
        do {
            count_exits();
        } while (trim());
    }

    Partition finish() {
        Partition partition;
        for (Nodes& stretch : connected_groups()) {
            const bool has_layers = std::ranges::any_of(
                stretch, [&](const Node* node) { return facts_[node].role == Role::layer; });
            if (has_layers && (policy_ == Policy::all || gain_of(stretch) > 0)) {
                partition.stretches.push_back(std::move(stretch));
                continue;
            }
            for (const Node* node : stretch) {
                facts_[node].reason = "its stretch of the model would be no faster";
            }
        }
        for (const Node& node : graph_.nodes) {
            if (facts_[&node].role == Role::layer) {
                partition.verdicts.push_back(verdict_on(node));
            }
        }
        return partition;
    }

private:
    struct Facts {
        Role role = Role::other;
        bool is_taken = false;
        std::string reason;
        Estimate estimate;
        /// The most times that a path from the model's inputs to the node leaves the taken nodes. Those with
        /// equal counts can run as one, since no path leaves them and comes back.
        int exits = 0;
    };

    Verdict verdict_on(const Node& layer) {
        const Facts& facts = facts_[&layer];
        const Tensor* weights = layer.type.starts_with("Conv") ? layer.input(1) : nullptr;
        return {.place = layer.originals.back().GetId(),
                .node = layer.name(),
                .type = layer.type,
                .weights = weights != nullptr && weights->is_constant
                               ? detail::concat(weights->shape.value_or(Dims()))
                               : "",
                .method = facts.reason.empty() ? facts.estimate.method : "",
                .reason = facts.reason};
    }

    void consider(const Node& node) {
        Facts& facts = facts_[&node];
        const Translator* translator = translator_of(node);
        if (translator == nullptr) {
            return;
        }
        facts.role = translator->role;
        try {
            Translation::require(policy_ != Policy::none, "it is in a subgraph");
            Translation::require(node.originals.back().GetEpName().empty(), already_assigned);
            Translation translation;
            translation.add(node, *translator);
            facts.estimate = estimator_.of_node(node, translation);
            facts.reason = policy_ == Policy::all ? "" : facts.estimate.why_it_would_lose;
            facts.is_taken = facts.reason.empty();
        } catch (const std::exception& refusal) {
            // ONNX Runtime also gets every invalid node, so that the errors are its own.
            facts.reason = refusal.what();
        }
    }

    void count_exits() {
        for (const Node& node : graph_.nodes) {
            Facts& facts = facts_[&node];
            facts.exits = 0;
            for (const Node* producer : producers_of(node)) {
                const Facts& before = facts_[producer];
                facts.exits =
                    std::max(facts.exits, before.exits + (before.is_taken && !facts.is_taken ? 1 : 0));
            }
        }
    }

    bool are_together(const Node* taken, const Node* other) {
        return other != nullptr && facts_[other].is_taken && facts_[other].exits == facts_[taken].exits;
    }

    /// A node at the start of a stretch would only convert its tensors earlier.
    bool leads_in_vain(const Node& node) {
        if (std::ranges::any_of(producers_of(node),
                                [&](const Node* producer) { return are_together(&node, producer); })) {
            return false;
        }
        const Nodes consumers = consumers_of(node);
        const bool is_fused = facts_[&node].role == Role::activation && consumers.size() == 1 &&
                              are_together(&node, consumers[0]) && consumers[0]->type.starts_with("Conv");
        return !is_fused && facts_[&node].role != Role::reordering;
    }

    /// One at the end must repay any more that it leaves to convert than it was given.
    bool trails_in_vain(const Node& node) {
        if (std::ranges::any_of(consumers_of(node),
                                [&](const Node* consumer) { return are_together(&node, consumer); })) {
            return false;
        }
        double gain = facts_[&node].estimate.saved - estimator_.cost_of_border(*node.outputs[0], false);
        for (const Tensor* input : node.inputs) {
            gain += input != nullptr && are_together(&node, input->producer)
                        ? estimator_.cost_of_border(*input, false)
                        : 0;
        }
        return gain < 0;
    }

    /// Gives back the nodes at the stretches' ends that gain nothing. Returns whether there were any.
    bool trim() {
        bool trimmed = false;
        const auto give_back_if = [&](const Node& node, bool (Partitioner::*is_in_vain)(const Node&)) {
            if (Facts& facts = facts_[&node];
                facts.is_taken && facts.role != Role::layer && (this->*is_in_vain)(node)) {
                facts.is_taken = false;
                trimmed = true;
            }
        };
        for (const Node& node : graph_.nodes) {
            give_back_if(node, &Partitioner::leads_in_vain);
        }
        for (const Node& node : std::views::reverse(graph_.nodes)) {
            give_back_if(node, &Partitioner::trails_in_vain);
        }
        return trimmed;
    }

    std::vector<Nodes> connected_groups() {
        std::vector<Nodes> groups;
        std::set<const Node*> seen;
        for (const Node& first : graph_.nodes) {
            if (!facts_[&first].is_taken || !seen.insert(&first).second) {
                continue;
            }
            Nodes& group = groups.emplace_back(Nodes{&first});
            for (size_t next = 0; next < group.size(); ++next) {
                for (const Nodes& neighbours : {producers_of(*group[next]), consumers_of(*group[next])}) {
                    std::ranges::copy_if(neighbours, std::back_inserter(group), [&](const Node* neighbour) {
                        return are_together(&first, neighbour) && seen.insert(neighbour).second;
                    });
                }
            }
        }
        return groups;
    }

    double gain_of(const Nodes& stretch) {
        double gain = -estimator_.cost_of_stretch();
        bool is_blocked = false;
        std::set<const Tensor*> borders;
        for (const Node* node : stretch) {
            gain += facts_[node].estimate.saved;
            is_blocked |= facts_[node].estimate.is_blocked;
            for (const Tensor* input : node->inputs) {
                if (input != nullptr && !input->is_constant && !are_together(node, input->producer)) {
                    borders.insert(input);
                }
            }
            for (const Tensor* output : node->outputs) {
                const auto is_outside = [&](const Node* consumer) { return !are_together(node, consumer); };
                if (output != nullptr &&
                    (output->is_graph_output || std::ranges::any_of(output->consumers, is_outside))) {
                    borders.insert(output);
                }
            }
        }
        for (const Tensor* border : borders) {
            gain -= estimator_.cost_of_border(*border, is_blocked);
        }
        return gain;
    }

    const Graph& graph_;
    const Policy policy_;
    Estimator estimator_;
    std::map<const Node*, Facts> facts_;
};

}  // namespace

Partition partition(const Graph& graph, Policy policy, Resources& resources) {
    return Partitioner(graph, policy, resources).finish();
}

}  // namespace saltern::onnx
