#include "apps/onnxruntime/typical_forms.h"

namespace saltern::onnx {
namespace {

// These are by the number of spatial axes. A picture, which has few channels, is larger than its features.
constexpr std::array<int64_t, 3> typical_extents = {256, 56, 16};
constexpr std::array<int64_t, 3> typical_picture = {256, 224, 32};
constexpr int64_t typical_channels = 64;

}  // namespace

Form TypicalForms::form_of(const Tensor& tensor) const {
    if (const auto found = followed_.find(&tensor); found != followed_.end()) {
        return found->second;
    }
    Dims shape = tensor.shape.value_or(Dims{-1, -1, -1});
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (shape[axis] < 0) {
            shape[axis] = axis == 0   ? 1
                          : axis == 1 ? typical_channels
                                      : typical_extents.at(std::min(shape.rank(), 5) - 3);
        }
    }
    return {shape};
}

double TypicalForms::elements_of(const Tensor& tensor) const {
    double elements = tensor.has_floats() ? 1 : 0;
    for (const int64_t extent : form_of(tensor).shape) {
        elements *= static_cast<double>(extent);
    }
    return elements;
}

Dims TypicalForms::input_of(const Node& convolution) const {
    const Tensor& x = *convolution.inputs[0];
    const Dims weights = convolution.inputs[1]->shape.value_or(Dims());
    const bool transposed = convolution.type == "ConvTranspose";
    const std::vector<int64_t> strides = convolution.list("strides"),
                               dilations = convolution.list("dilations");
    const Dims before = followed_.contains(&x) ? form_of(x).shape : Dims();
    Dims shape = {1, transposed ? weights[0] : weights[1] * convolution.attribute<int64_t>("group", 1)};
    for (int axis = 2; axis < weights.rank(); ++axis) {
        const int64_t span = 1 + (weights[axis] - 1) * (dilations.empty() ? 1 : dilations[axis - 2]);
        // A waveform's first layer may have a stride of hundreds.
        const int64_t step = weights.rank() > 3 || transposed || strides.empty() ? 1 : strides[0];
        const int64_t usual =
            step * (shape[1] <= 4 ? typical_picture : typical_extents).at(weights.rank() - 3);
        shape.push_back(std::max(span, before.rank() == weights.rank() ? before[axis] : usual));
    }
    const Dims known = x.shape.value_or(Dims());
    for (int axis = 0; axis < known.rank() && known.rank() == shape.rank(); ++axis) {
        shape[axis] = known[axis] >= 0 ? known[axis] : shape[axis];
    }
    return shape;
}

Work TypicalForms::follow(const Node& node, const Translation& alone) {
    if (node.type == "Conv" || node.type == "ConvTranspose") {
        const Tensor* x = node.inputs[0];
        followed_[x] = {input_of(node)};
        if (const Node* before = x->producer; before != nullptr && before->type.ends_with("Relu")) {
            followed_.try_emplace(before->inputs[0], followed_[x]);
        }
    }
    std::vector<Form> forms = alone.program().constant_forms();
    for (const Tensor* input : node.inputs) {
        if (const std::optional<Value> value = alone.find(input)) {
            Translation::require(!input->has_integers() || followed_.contains(input),
                                 "its sizes are given at run time");
            forms[*value] = form_of(*input);
        }
    }
    std::vector<Action> actions = alone.program().resolve(forms);
    // A guess that went through a node says no more than one that did not.
    const bool has_grounds = translator_of(node)->role == Role::layer || followed_.contains(node.inputs[0]) ||
                             followed_.contains(node.inputs.back());
    for (const Tensor* output : node.outputs) {
        if (const std::optional<Value> value = alone.find(output); value && has_grounds) {
            followed_[output] = forms[*value];
        }
    }
    return actions.empty() ? Work() : std::move(actions.back().work);
}

}  // namespace saltern::onnx
