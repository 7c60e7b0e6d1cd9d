#include "runtime/convolution/winograd/front.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"

namespace saltern::convolution::winograd {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    const WinogradStage stage = by_operator(stage_names, problem.name());
    const size_t needed = stage == WinogradStage::whole || stage == WinogradStage::product ? 2 : 1;
    const int rank = stage == WinogradStage::product || stage == WinogradStage::output ? 3 : 4;
    if (inputs.size() < needed) {
        refuse(problem.name(), ": takes at least ", needed, " inputs, but ", inputs.size(), " were given");
    }
    for (const Dims& shape : inputs.first(needed)) {
        if (shape.rank() != rank) {
            refuse(problem.name(), ": an input has shape ", shape, ", and must have ", rank, " axes");
        }
    }

    const Problem given = problem;
    KeyReader keys(given);
    const bool image = stage == WinogradStage::input || stage == WinogradStage::whole;
    set_if_absent(
        problem, "shape",
        logical_shape(inputs[0], image ? keys.choice("layout", layout_names, Layout::nchw) : Layout::nchw));
    if (stage == WinogradStage::whole) {
        set_if_absent(problem, "out_channels", inputs[1][0]);
    } else if (stage == WinogradStage::product) {
        set_if_absent(problem, "tiles", inputs[1][2]);
    }
    if (stage == WinogradStage::whole || stage == WinogradStage::output) {
        set_if_absent(
            problem, "bias",
            inputs.size() > needed + (read_activation(keys).kind == Activation::Kind::prelu ? 1 : 0));
    }
}

}  // namespace saltern::convolution::winograd
