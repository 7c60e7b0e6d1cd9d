// Deconvolution, convolution and their gradients as plans and the command line see them.

#include "runtime/convolution/completion.h"
#include "runtime/convolution/image_launcher.h"
#include "runtime/convolution/weights_launcher.h"
#include "saltern/convolution.h"

namespace saltern {
namespace convolution {
namespace {

Signature make_signature(const Spec& spec) {
    const Dims x = spec.transposed ? spec.small_shape() : spec.large_shape();
    const Dims y = spec.transposed ? spec.large_shape() : spec.small_shape();
    const Dims weights = spec.weights_shape();
    const Dims channels = {spec.out_channels()};
    Signature signature{.problem = spec.problem, .type = spec.type, .inputs = {}, .outputs = {}};
    switch (spec.pass) {
    case Pass::forward:
        signature.inputs = {{"x", x}, {"weights", weights, TensorSpec::Use::packable}};
        signature.outputs = {{"y", y}};
        break;
    case Pass::backward_data:
        signature.inputs = {{"grad", y}, {"weights", weights, TensorSpec::Use::packable}};
        signature.outputs = {{"grad_x", x}};
        break;
    case Pass::backward_weights:
        signature.inputs = {{"grad", y}, {"x", x}};
        signature.outputs = {{"grad_weights", weights}};
        break;
    }
    if (spec.bias) {
        spec.pass == Pass::forward ? signature.inputs.push_back({"bias", channels})
                                   : signature.outputs.push_back({"grad_bias", channels});
    }
    if (spec.sum != 0) {
        signature.inputs.push_back({"addend", y, TensorSpec::Use::in_place});
    }
    if (spec.activation.kind == Activation::Kind::prelu) {
        signature.inputs.push_back({"slopes", channels});
    }

    const auto count = [](const Dims& shape) { return static_cast<double>(shape.elements()); };
    signature.flops = 2 * count(spec.small_shape()) * static_cast<double>(spec.large_channels * spec.taps());
    signature.bytes = (count(x) + count(weights) + count(y) * (spec.sum != 0 ? 2 : 1)) *
                      static_cast<double>(size_of(spec.type));
    return signature;
}

class Operation final : public detail::Operation {
public:
    explicit Operation(const Problem& problem)
        : spec_(read_spec(problem)), signature_(make_signature(spec_)) {}

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& row,
                                        const detail::Engine& /*engine*/) const override {
        const std::string reason = detail::class_objection(row, spec_, read_spec);
        return reason.empty()
                   ? convolution::objection(parse_recipe(row.recipe), spec_, detail::find_target(row.target))
                   : reason;
    }

    [[nodiscard]] std::unique_ptr<const detail::Launcher> launcher(
        const Implementation& row, const detail::Engine& engine) const override {
        const Setting setting(spec_, row, parse_recipe(row.recipe), engine.options().threads);
        if (spec_.role() == Role::weights) {
            return std::make_unique<WeightsLauncher>(setting);
        }
        return std::make_unique<ImageLauncher>(setting);
    }

private:
    Spec spec_;
    Signature signature_;
};

std::string describe_recipe(std::string_view recipe) {
    return describe(parse_recipe(recipe));
}

constexpr Operator described(std::string_view name, std::string_view summary) {
    return {name, "convolution", summary, complete, detail::resolve_as<Operation>, describe_recipe};
}

}  // namespace
}  // namespace convolution

using convolution::described;

constinit const Operator deconvolution_operator =
    described("deconvolution", "x, weights, [bias], [addend], [slopes] -> y: the transposed convolution");
constinit const Operator deconvolution_backward_data_operator =
    described("deconvolution_backward_data", "grad, weights -> the gradient of x");
constinit const Operator deconvolution_backward_weights_operator =
    described("deconvolution_backward_weights", "grad, x -> the gradients of the weights, [and of the bias]");
constinit const Operator convolution_operator =
    described("convolution", "x, weights, [bias], [addend], [slopes] -> y: as ONNX's Conv");
constinit const Operator convolution_backward_data_operator =
    described("convolution_backward_data", "grad, weights -> the gradient of x");
constinit const Operator convolution_backward_weights_operator =
    described("convolution_backward_weights", "grad, x -> the gradients of the weights, [and of the bias]");

}  // namespace saltern
