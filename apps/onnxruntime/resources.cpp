#include "apps/onnxruntime/resources.h"

#include "apps/adapter/rules.h"
#include "runtime/problem/text.h"

namespace saltern::onnx {
namespace {

using namespace detail;

// ONNX Runtime lends its threads only through the context of the node that is running.
thread_local const OrtKernelContext* running_node = nullptr;

void on_the_sessions_threads(void* /*user*/, int count, void (*task)(void* closure, int index),
                             void* closure) {
    auto call = [&](size_t index) { task(closure, static_cast<int>(index)); };
    Ort::ThrowOnError(Ort::GetApi().KernelContext_ParallelFor(
        running_node, [](void* self, size_t index) { (*static_cast<decltype(call)*>(self))(index); }, count,
        0, &call));
}

}  // namespace

Resources::Resources(int threads)
    : shared_({.threads = threads, .parallel_for = {on_the_sessions_threads}}) {}

void Resources::borrow_threads_of(const OrtKernelContext* node) {
    running_node = node;
}

Plan Resources::new_plan(const Operator& op, const Problem& problem, const Table& table) const {
    return {adapter::is_too_small_to_share(signature_of(op, problem)) ? alone_ : shared_, op, problem, table};
}

Plan Resources::plan(const Planned& layer) {
    return plans_.get(layer.problem.text(),
                      [&] { return new_plan(*layer.op, layer.problem, layer.implementations()); });
}

Plan Resources::plan(const Convolving& layer, const Dims& x) {
    const ConvolutionParams& params = layer.params;
    const auto text_of = [](const Activation& activation) {
        return concat(' ', static_cast<int>(activation.kind), ' ', exact_text(activation.slope), ' ',
                      exact_text(activation.relux_max_limit));
    };
    const std::string key =
        concat(x, ' ', params.sum != 0, params.sum_after_activation, text_of(params.activation),
               text_of(params.input_activation), layer.geometry);
    return plans_.get(key, [&] {
        return new_plan(*layer.op, to_problem(*layer.op, params, {.shape = x, .layout = Layout::nhwc}),
                        convolutions_);
    });
}

PackedWeights Resources::packed(const WeightsKey& key, const Plan& plan, const ConstView& weights) {
    const std::scoped_lock lock(packing_);
    std::vector<PackedWeights>& formats = packed_[key];
    const auto found = std::ranges::find_if(
        formats, [&](const PackedWeights& each) { return plan.method(each) == plan.method(); });
    return found != formats.end() ? *found : formats.emplace_back(plan.pack(weights));
}

}  // namespace saltern::onnx
