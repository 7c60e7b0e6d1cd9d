#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "runtime/winograd/spec.h"

namespace saltern::winograd {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    const Stage stage = stage_of(problem.name());
    const size_t needed = stage == Stage::whole || stage == Stage::product ? 2 : 1;
    const int rank = stage == Stage::product || stage == Stage::output ? 3 : 4;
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
    const bool image = stage == Stage::input || stage == Stage::whole;
    offer(problem, "shape",
          logical_shape(inputs[0], image ? keys.choice("layout", layout_names, Layout::nchw) : Layout::nchw));
    if (stage == Stage::whole) {
        offer(problem, "out_channels", inputs[1][0]);
    } else if (stage == Stage::product) {
        offer(problem, "tiles", inputs[1][2]);
    }
    if (stage == Stage::whole || stage == Stage::output) {
        offer(problem, "bias",
              inputs.size() > needed + (read_activation(keys).kind == Activation::Kind::prelu ? 1 : 0));
    }
}

}  // namespace saltern::winograd
