#pragma once

// Decides which of a graph's nodes Saltern runs.

#include "apps/onnxruntime/graph.h"
#include "apps/onnxruntime/resources.h"

namespace saltern::onnx {

/// Who runs a layer, and why.
struct Verdict {
    size_t place;  ///< Among the model's nodes.
    std::string node;
    std::string type;
    std::string weights;  ///< Their shape, if it has any.
    std::string method;   ///< For its input's shape, or a typical one if that is dynamic.
    std::string reason;   ///< Why ONNX Runtime keeps it, or nothing.
};

/// The reason for a node that was assigned before this partition, to any provider.
inline constexpr std::string_view already_assigned = "an earlier provider runs it";

struct Partition {
    std::vector<std::vector<const Node*>> stretches;
    std::vector<Verdict> verdicts;
};

enum class Policy {
    faster,  ///< Takes the stretches that are likely to gain.
    all,     ///< Takes every layer that Saltern can run.
    none,    ///< Takes nothing, as in a subgraph.
};

Partition partition(const Graph& graph, Policy policy, Resources& resources);

}  // namespace saltern::onnx
