// Winograd's convolution and its stages as plans and the command line see them.

#include "runtime/convolution/launchers.h"
#include "runtime/convolution/winograd/front.h"
#include "saltern/winograd.h"

namespace saltern {
namespace {

constexpr convolution::Family front = {"convolution", convolution::winograd::complete};

}  // namespace

constinit const Operator winograd_convolution_operator =
    front.member("winograd_convolution", "winograd",
                 "x, weights, [bias], [slopes] -> y: a 3x3 convolution with fewer multiplications");
constinit const Operator winograd_input_operator =
    front.member("winograd_input", "winograd_input", "x -> V: the input's transform");
constinit const Operator winograd_filter_operator =
    front.member("winograd_filter", "winograd_filter", "weights -> U: the filter's transform");
constinit const Operator winograd_product_operator =
    front.member("winograd_product", "winograd", "U, V -> M: a matrix product for each point of a tile");
constinit const Operator winograd_output_operator =
    front.member("winograd_output", "winograd_output", "M, [bias], [slopes] -> y: the output's transform");

}  // namespace saltern
