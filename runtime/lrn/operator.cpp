// LRN and its gradient as plans and the command line see them.

#include "runtime/core/engine.h"
#include "runtime/lrn/launcher.h"
#include "runtime/problem/common_keys.h"

namespace saltern {
namespace lrn {
namespace {

using namespace detail;

Signature make_signature(const Spec& spec) {
    const Dims shape = physical_shape(spec.shape, spec.layout);
    double taps = 1;
    for (const Reach& reach : spec.window()) {
        taps *= static_cast<double>(reach.halo() + 1);
    }
    const double flops =
        static_cast<double>(shape.elements()) * (spec.backward ? 3 * taps + 8 : 2 * taps + 4);
    if (spec.backward) {
        Signature signature = moving_each_once(
            {spec.problem, spec.type, {{"grad", shape}, {"x", shape}}, {{"grad_x", shape}}, flops});
        // Summing again costs less than reading it, and is not rounded to the storage type.
        signature.inputs.resize(spec.workspace ? 3 : 2, {"workspace", shape});
        return signature;
    }
    std::vector<TensorSpec> outputs = {{"y", shape}, {"workspace", shape}};
    outputs.resize(spec.workspace ? 2 : 1);
    return moving_each_once({spec.problem, spec.type, {{"x", shape}}, outputs, flops});
}

class Operation final : public detail::Operation {
public:
    explicit Operation(const Problem& problem)
        : spec_(read_spec(problem)), signature_(make_signature(spec_)) {}

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& row, const Engine& /*engine*/) const override {
        const std::string reason = class_objection(row, spec_, read_spec);
        return reason.empty() ? lrn::objection(parse_recipe(row.recipe), spec_) : reason;
    }

    [[nodiscard]] std::unique_ptr<const detail::Launcher> launcher(const Implementation& row,
                                                                   const Engine& engine) const override {
        return std::make_unique<Launcher>(spec_, row, engine.options().threads);
    }

private:
    Spec spec_;
    Signature signature_;
};

void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs) {
    if (!inputs.empty()) {
        offer(problem, "shape",
              logical_shape(inputs[0], KeyReader(problem).choice("layout", any_layout_names, Layout::nchw)));
    }
    offer(problem, "workspace", problem.name() == "lrn" ? outputs > 1 : inputs.size() > 2);
}

constexpr Operator described(std::string_view name, std::string_view summary) {
    return {name, name, summary, complete, resolve_as<Operation>, [](std::string_view recipe) {
                return describe(parse_recipe(recipe));
            }};
}

}  // namespace
}  // namespace lrn

constinit const Operator lrn_operator =
    lrn::described("lrn", "x -> y, [workspace]: local response normalisation");
constinit const Operator lrn_backward_operator =
    lrn::described("lrn_backward", "grad, x, [workspace] -> the gradient of x");

Problem to_problem(const Operator& op, const LrnParams& params, const TensorDesc& x) {
    using namespace detail;
    Problem problem = problem_for(op.name, x);
    problem.set("size", concat(params.size))
        .set("alpha", exact_text(params.alpha))
        .set("beta", exact_text(params.beta));
    problem.set("k", exact_text(params.k)).set("region", name_in(lrn::region_names, params.region));
    return problem.set("even_window", name_in(lrn::even_window_names, params.even_window))
        .set("workspace", concat(params.workspace));
}

}  // namespace saltern
