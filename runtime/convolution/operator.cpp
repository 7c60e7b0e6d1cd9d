// Deconvolution, convolution and their gradients as plans and the command line see them.

#include "runtime/convolution/completion.h"
#include "runtime/convolution/launchers.h"
#include "saltern/convolution.h"

namespace saltern {
namespace {

constexpr Operator convolution_member(std::string_view name, std::string_view summary) {
    return convolution::Family{"convolution", convolution::complete}.member(name, "convolution", summary);
}

}  // namespace

constinit const Operator deconvolution_operator = convolution_member(
    "deconvolution", "x, weights, [bias], [addend], [slopes] -> y: the transposed convolution");
constinit const Operator deconvolution_backward_data_operator =
    convolution_member("deconvolution_backward_data", "grad, weights -> the gradient of x");
constinit const Operator deconvolution_backward_weights_operator = convolution_member(
    "deconvolution_backward_weights", "grad, x -> the gradients of the weights, [and of the bias]");
constinit const Operator convolution_operator =
    convolution_member("convolution", "x, weights, [bias], [addend], [slopes] -> y: as ONNX's Conv");
constinit const Operator convolution_backward_data_operator =
    convolution_member("convolution_backward_data", "grad, weights -> the gradient of x");
constinit const Operator convolution_backward_weights_operator = convolution_member(
    "convolution_backward_weights", "grad, x -> the gradients of the weights, [and of the bias]");

}  // namespace saltern
