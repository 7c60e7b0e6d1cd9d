#pragma once

#include <map>
#include <string>

#include "apps/onnxruntime/partition.h"

namespace saltern::onnx {

/// Keeps a CSV file that says who runs each layer. ONNX Runtime asks about a graph several times while it
/// rewrites it, so the last answer counts, and layers that are compiled, and so have left the graph, are
/// remembered.
class Report {
public:
    /// With no path, nothing is written. Throws at once if the file cannot be, since ONNX Runtime would only
    /// log that later.
    explicit Report(std::string path) : path_(std::move(path)) { update("", {}); }

    /// The main graph has an empty name.
    void update(const std::string& graph, std::vector<Verdict> verdicts);
    void note_compiled();

private:
    std::string path_;
    std::vector<Verdict> compiled_;
    std::map<std::string, std::vector<Verdict>> latest_;
};

}  // namespace saltern::onnx
