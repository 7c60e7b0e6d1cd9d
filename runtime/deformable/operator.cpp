// Deformable convolution and its gradients as plans, the command line and the typed classes see them.

#include "runtime/deformable/columns.h"
#include "runtime/problem/common_keys.h"
#include "runtime/problem/placement.h"

namespace saltern {
namespace deformable {
namespace {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs) {
    const bool backward = by_operator(operator_names, problem.name()) == Direction::backward;
    if (inputs.size() < (backward ? 4 : 3)) {
        refuse(problem.name(), ": the first inputs are ", backward ? "grad, " : "",
               "x, offset and weights, but ", inputs.size(), " were given");
    }
    inputs = inputs.subspan(backward ? 1 : 0);
    if (inputs[0].rank() != 4 || inputs[1].rank() != 4) {
        refuse(problem.name(), ": x has shape ", inputs[0], " and offset ", inputs[1],
               ", and each must have a batch, channels and two spatial axes");
    }
    const Layout layout = KeyReader(problem).choice("layout", layout_names, Layout::nchw);
    set_if_absent(problem, "shape", logical_shape(inputs[0], layout));
    const Dims& weights = inputs[2];
    if (weights.rank() == 4 && weights[1] > 0 && logical_shape(inputs[0], layout)[1] % weights[1] == 0) {
        set_if_absent(problem, "groups", logical_shape(inputs[0], layout)[1] / weights[1]);
    }
    complete_from_weights(problem, weights, 2, false);

    const int64_t per_group = 2 * weights[weights.rank() - 2] * weights[weights.rank() - 1];
    const int64_t channels = logical_shape(inputs[1], layout)[1];
    if (per_group > 0 && (channels == 0 || channels % per_group != 0)) {
        refuse(problem.name(), ": offset has ", channels, " channels, and must have ", per_group,
               " for each offset group: two for each tap");
    }
    set_if_absent(problem, "offset_groups", channels / std::max<int64_t>(per_group, 1));
    const bool has_mask = inputs.size() > 3 && inputs.back().rank() > 1;
    set_if_absent(problem, "mask", has_mask);
    set_if_absent(problem, "bias", (backward ? outputs : inputs.size()) > (has_mask ? 4 : 3));
}

std::unique_ptr<const Launcher> launcher_for(const Setup<Variant>& setup) {
    return setup.spec.backward ? backward_launcher(setup) : forward_launcher(setup);
}

constexpr OperatorFamily<Variant, launcher_for> family = {"deformable", complete};

/// A run's tensors, without those that are absent. It lives on the stack, since a warm run allocates nothing.
template <typename AnyView>
class Present {
public:
    Present(std::initializer_list<std::optional<AnyView>> views) {
        for (const std::optional<AnyView>& view : views) {
            if (view) {
                views_.at(count_++) = *view;
            }
        }
    }

    [[nodiscard]] std::span<const AnyView> views() const { return std::span(views_).first(count_); }

private:
    std::array<AnyView, 5> views_;
    size_t count_ = 0;
};

}  // namespace
}  // namespace deformable

constinit const Operator deformable_convolution_operator = deformable::family.member(
    "deformable_convolution", "deformable", "x, offset, weights, [bias], [mask] -> y: as ONNX's DeformConv");
constinit const Operator deformable_convolution_backward_operator = deformable::family.member(
    "deformable_convolution_backward", "deformable",
    "grad, x, offset, weights, [mask] -> the gradients of x, offset, weights, [bias], [mask]");

Problem to_problem(const Operator& op, const DeformableParams& params, const TensorDesc& x) {
    using namespace detail;
    Problem problem = problem_for(op.name, x);
    write_placement(problem, params);
    return problem.set("offset_groups", concat(params.offset_groups)).set("mask", concat(params.mask));
}

using Inputs = deformable::Present<ConstView>;

Event DeformableConvolution::run(const DeformableInputs& inputs, const PackedWeights& weights,
                                 const View& y) const {
    return Plan::run(Inputs{inputs.x, inputs.offset, inputs.bias, inputs.mask}.views(), weights, {&y, 1});
}

Event DeformableConvolution::run(const DeformableInputs& inputs, const ConstView& weights,
                                 const View& y) const {
    return Plan::run(Inputs{inputs.x, inputs.offset, weights, inputs.bias, inputs.mask}.views(), {&y, 1});
}

Event DeformableConvolutionBackward::run(const ConstView& grad, const DeformableInputs& inputs,
                                         const ConstView& weights,
                                         const DeformableGradients& gradients) const {
    const deformable::Present<View> outputs = {gradients.x, gradients.offset, gradients.weights,
                                               gradients.bias, gradients.mask};
    return Plan::run(Inputs{grad, inputs.x, inputs.offset, weights, inputs.mask}.views(), outputs.views());
}

}  // namespace saltern
