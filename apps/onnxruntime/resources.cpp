#include "apps/onnxruntime/resources.h"

#include "apps/adapter/rules.h"
#include "saltern/convolution.h"

namespace saltern::onnx {
namespace {

// ONNX Runtime lends its threads only through the context of the node that is running.
thread_local const OrtKernelContext* running_node = nullptr;

void on_the_sessions_threads(void* /*user*/, int count, void (*task)(void* closure, int index), void* closure) {
    auto call = [&](size_t index) { task(closure, static_cast<int>(index)); };
    Ort::ThrowOnError(Ort::GetApi().KernelContext_ParallelFor(
        running_node, [](void* self, size_t index) { (*static_cast<decltype(call)*>(self))(index); }, count, 0, &call));
}

}  // namespace

Resources::Resources(int threads) : shared_({.threads = threads, .parallel_for = {on_the_sessions_threads}}) {}

void Resources::borrow_threads_of(const OrtKernelContext* node) {
    running_node = node;
}

Plan Resources::plan(const Operator& op, const Problem& problem, Table (*implementations)()) {
    return plans_.get(problem.text(), [&] {
        return Plan(adapter::is_too_small_to_share(signature_of(op, problem)) ? alone_ : shared_, op, problem, implementations());
    });
}

Plan Resources::plan(const Convolving& layer, const Dims& x) {
    return plan(*layer.op, to_problem(*layer.op, layer.params, {.shape = x, .layout = Layout::nhwc}), convolution_implementations);
}

PackedWeights Resources::packed(const Convolving& layer, const Plan& plan, const ConstView& weights) {
    const std::scoped_lock lock(packing_);
    std::vector<PackedWeights>& formats = packed_[layer.weights];
    const auto found = std::ranges::find_if(formats, [&](const PackedWeights& each) { return plan.method(each) == plan.method(); });
    return found != formats.end() ? *found : formats.emplace_back(plan.pack(weights));
}

}  // namespace saltern::onnx
