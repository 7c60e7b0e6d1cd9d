// vol2col and col2vol as plans and the command line see them.

#include "runtime/core/engine.h"
#include "runtime/problem/common_keys.h"
#include "runtime/vol2col/launcher.h"
#include "saltern/vol2col.h"

namespace saltern {
namespace vol2col {
namespace {

using namespace detail;

Signature make_signature(const Spec& spec) {
    const TensorSpec vol = {"vol", physical_shape(spec.shape, spec.layout)};
    const TensorSpec col = {"col", spec.col_shape()};
    if (!spec.backward) {
        return moving_each_once({spec.problem, spec.type, {vol}, {col}});
    }
    std::vector<TensorSpec> inputs = {col, {"start", vol.shape, TensorSpec::Use::in_place}};
    inputs.resize(spec.accumulate ? 2 : 1);
    return moving_each_once(
        {spec.problem, spec.type, inputs, {vol}, static_cast<double>(col.shape.elements())});
}

class Operation final : public detail::Operation {
public:
    explicit Operation(const Problem& problem)
        : spec_(read_spec(problem)), signature_(make_signature(spec_)) {}

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& row, const Engine& /*engine*/) const override {
        const std::string reason = class_objection(row, spec_, read_spec);
        return reason.empty() ? vol2col::objection(parse_recipe(row.recipe), spec_) : reason;
    }

    [[nodiscard]] std::unique_ptr<const detail::Launcher> launcher(const Implementation& row,
                                                                   const Engine& engine) const override {
        return std::make_unique<Launcher>(spec_, row, engine.options().threads);
    }

private:
    Spec spec_;
    Signature signature_;
};

void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    const bool backward = problem.name() == "col2vol";
    if (const size_t vol = backward ? 1 : 0; inputs.size() > vol) {
        offer(problem, "shape",
              logical_shape(inputs[vol], KeyReader(problem).choice("layout", layout_names, Layout::nchw)));
    }
    if (backward && !inputs.empty() && inputs[0].rank() >= 4) {
        const Dims& col = inputs[0];
        offer(problem, "kernel", join(std::span(col).subspan(2, col.rank() / 2 - 1), ","));
        offer(problem, "accumulate", inputs.size() > 1);
    }
}

constexpr Operator described(std::string_view name, std::string_view pass, std::string_view summary) {
    return {name, pass, summary, complete, resolve_as<Operation>, [](std::string_view recipe) {
                return describe(parse_recipe(recipe));
            }};
}

}  // namespace
}  // namespace vol2col

constinit const Operator vol2col_operator =
    vol2col::described("vol2col", "vol2col", "vol -> col: each patch of a volume as a column");
constinit const Operator col2vol_operator = vol2col::described(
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
    if (op.name == "col2vol") {
        problem.set("accumulate", concat(params.accumulate)).set("average", concat(params.average));
    }
    return problem;
}

}  // namespace saltern
