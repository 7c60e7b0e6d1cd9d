// Correlation and its gradients as plans and the command line see them.

#include "runtime/correlation/launcher.h"
#include "runtime/correlation/quads_launcher.h"
#include "runtime/problem/common_keys.h"
#include "saltern/correlation.h"

namespace saltern {
namespace correlation {
namespace {

using namespace detail;

void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    const size_t a = by_operator(operator_names, problem.name()) == Pass::forward ? 0 : 1;
    if (problem.find("shape") == nullptr && inputs.size() > a) {
        const Layout layout = KeyReader(problem).choice("layout", layout_names, Layout::nchw);
        problem.set("shape", concat(logical_shape(inputs[a], layout)));
    }
}

std::unique_ptr<const detail::Launcher> make_launcher(const Setup<Variant>& setup) {
    return setup.variant.method == Method::by_quads ? launcher_of_class<quads::Launcher>(setup)
                                                    : launcher_of_class<Launcher>(setup);
}

constexpr OperatorFamily<Variant, make_launcher> family = {"correlation", complete};

}  // namespace
}  // namespace correlation

constinit const Operator correlation_operator =
    correlation::family.member("correlation", "correlation",
                               "a, b, [slopes] -> out: compares each pixel of a with displaced pixels of b");
constinit const Operator correlation_backward_data1_operator = correlation::family.member(
    "correlation_backward_data1", "correlation_backward", "grad, a, b -> the gradient of a");
constinit const Operator correlation_backward_data2_operator = correlation::family.member(
    "correlation_backward_data2", "correlation_backward", "grad, a, b -> the gradient of b");

}  // namespace saltern
