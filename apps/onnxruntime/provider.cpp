#include "apps/onnxruntime/provider.h"

#include "apps/onnxruntime/stretch.h"
#include "apps/onnxruntime/translation.h"
#include "runtime/problem/key_reader.h"

namespace saltern::onnx {
namespace {

using namespace detail;

constexpr auto policy_names =
    std::to_array<Named<Policy>>({{"faster", Policy::faster}, {"all", Policy::all}});

/// Tells a subgraph from the model's others, and stays the same while ONNX Runtime rewrites it.
std::string path_of(Ort::ConstGraph graph) {
    const Ort::ConstNode parent = graph.GetParentNode();
    return parent == nullptr ? "" : concat(parent.GetId(), '/', parent.GetName(), '/', graph.GetName());
}

}  // namespace

Provider::Options Provider::read_options(const OrtSessionOptions* session) {
    // ONNX Runtime keeps a provider's options among the session's, behind its name.
    constexpr std::string_view prefix = "ep.salternexecutionprovider.";
    OrtKeyValuePairs* entries = nullptr;
    Ort::ThrowOnError(Ort::GetApi().GetSessionOptionsConfigEntries(session, &entries));
    Problem given("saltern");
    std::string report;
    for (const auto& [key, value] : Ort::KeyValuePairs(entries).GetKeyValuePairs()) {
        if (key == concat(prefix, "report")) {
            report = value;
        } else if (key.starts_with(prefix)) {
            given.set(key.substr(prefix.size()), value);
        }
    }
    KeyReader keys(given);
    Options options{static_cast<int>(keys.integer({"threads", 0, 0, Context::max_threads})),
                    keys.choice("take", policy_names, Policy::faster), report};
    std::ignore = keys.finish();
    return options;
}

Provider::Provider(const OrtSessionOptions* session) : Provider(read_options(session)) {}

Provider::Provider(const Options& options)
    : OrtEp{}, policy_(options.policy), resources_(options.threads), report_(options.report) {
    ort_version_supported = api_version;
    GetName = [](const OrtEp* /*self*/) noexcept { return provider_name; };
    GetCapability = [](OrtEp* self, const OrtGraph* graph, OrtEpGraphSupportInfo* claims) noexcept {
        return status_of([&] { static_cast<Provider*>(self)->claim(Ort::ConstGraph(graph), claims); });
    };
    Compile = [](OrtEp* self, const OrtGraph** graphs, const OrtNode** fused, size_t count,
                 OrtNodeComputeInfo** stretches, OrtNode** /*saved*/) noexcept {
        return status_of([&] { static_cast<Provider*>(self)->compile({graphs, count}, fused, stretches); });
    };
    ReleaseNodeComputeInfos = [](OrtEp* /*self*/, OrtNodeComputeInfo** stretches, size_t count) noexcept {
        for (OrtNodeComputeInfo* stretch : std::span(stretches, count)) {
            delete static_cast<Stretch*>(stretch);
        }
    };
}

void Provider::claim(Ort::ConstGraph original, OrtEpGraphSupportInfo* claims) {
    const Graph graph(original);
    const std::string path = path_of(original);
    auto [stretches, verdicts] = partition(graph, path.empty() ? policy_ : Policy::none, resources_);
    report_.update(path, std::move(verdicts));
    for (const std::vector<const Node*>& stretch : stretches) {
        std::vector<const OrtNode*> nodes;
        for (const Node* node : stretch) {
            nodes.insert(nodes.end(), node->originals.begin(), node->originals.end());
        }
        // The plain weights stay, since another shape may want them packed for another method.
        const OrtNodeFusionOptions options{.ort_version_supported = api_version,
                                           .drop_constant_initializers = false};
        Ort::ThrowOnError(
            Ort::GetEpApi().EpGraphSupportInfo_AddNodesToFuse(claims, nodes.data(), nodes.size(), &options));
    }
}

void Provider::compile(std::span<const OrtGraph*> graphs, const OrtNode** fused,
                       OrtNodeComputeInfo** stretches) {
    std::vector<std::unique_ptr<Stretch>> compiled;
    for (size_t index = 0; index < graphs.size(); ++index) {
        const Graph graph{Ort::ConstGraph(graphs[index])};
        Translation translation;
        for (const Node& node : graph.nodes) {
            const Translator* translator = translator_of(node);
            Translation::require(translator != nullptr, "was given node '", node.name(),
                                 "', which it did not ask for");
            translation.add(node, *translator);
        }
        compiled.push_back(std::make_unique<Stretch>(
            std::move(translation).finish(Ort::ConstNode(fused[index])), resources_));
    }
    std::ranges::transform(compiled, stretches, &std::unique_ptr<Stretch>::release);
    report_.note_compiled();
}

}  // namespace saltern::onnx
