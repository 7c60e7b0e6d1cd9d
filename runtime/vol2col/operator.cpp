// vol2col and col2vol as plans and the command line see them.

#include "runtime/problem/common_keys.h"
#include "runtime/vol2col/launcher.h"
#include "saltern/vol2col.h"

namespace saltern {
namespace vol2col {
namespace {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    const bool backward = by_operator(operator_names, problem.name()) == Direction::to_vol;
    if (const size_t vol = backward ? 1 : 0; inputs.size() > vol) {
        set_if_absent(
            problem, "shape",
            logical_shape(inputs[vol], KeyReader(problem).choice("layout", layout_names, Layout::nchw)));
    }
    if (backward && !inputs.empty() && inputs[0].rank() >= 4) {
        const Dims& col = inputs[0];
        set_if_absent(problem, "kernel", join(std::span(col).subspan(2, col.rank() / 2 - 1), ","));
        set_if_absent(problem, "accumulate", inputs.size() > 1);
    }
}

constexpr OperatorFamily<Variant, launcher_of_class<Launcher, Variant>> family = {"vol2col", complete};

}  // namespace
}  // namespace vol2col

constinit const Operator vol2col_operator =
    vol2col::family.member("vol2col", "vol2col", "vol -> col: each patch of a volume as a column");
constinit const Operator col2vol_operator = vol2col::family.member(
    "col2vol", "vol2col_backward", "col, [start] -> vol: adds the patches back into a volume");

Problem to_problem(const Operator& op, const Vol2ColParams& params, const TensorDesc& vol) {
    using namespace detail;
    Problem problem = problem_for(op.name, vol);
    set_lists(problem, {{"kernel", params.kernel},
                        {"stride", params.stride},
                        {"dilation", params.dilation},
                        {"padding", params.padding},
                        {"pad_begin", params.pad_begin},
                        {"pad_end", params.pad_end},
                        {"output_begin", params.output_begin},
                        {"output_count", params.output_count}});
    if (by_operator(vol2col::operator_names, op.name) == vol2col::Direction::to_vol) {
        problem.set("accumulate", concat(params.accumulate)).set("average", concat(params.average));
    }
    return problem;
}

}  // namespace saltern
