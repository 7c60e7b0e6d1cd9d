#include "saltern/operators.h"

#include <array>
#include <vector>

#include "runtime/problem/text.h"
#include "saltern/convolution.h"
#include "saltern/correlation.h"

namespace saltern {
namespace {

constexpr auto operators = std::to_array<StockOperator>({
    {&correlation_operator, correlation_implementations},
    {&correlation_backward_data1_operator, correlation_backward_implementations},
    {&correlation_backward_data2_operator, correlation_backward_implementations},
    {&deconvolution_operator, convolution_implementations},
    {&deconvolution_backward_data_operator, convolution_implementations},
    {&deconvolution_backward_weights_operator, convolution_implementations},
    {&convolution_operator, convolution_implementations},
    {&convolution_backward_data_operator, convolution_implementations},
    {&convolution_backward_weights_operator, convolution_implementations},
});

}  // namespace

std::span<const StockOperator> all_operators() {
    return operators;
}

const StockOperator& find_operator(std::string_view name) {
    std::vector<std::string_view> names;
    for (const StockOperator& entry : operators) {
        if (entry.op->name == name) {
            return entry;
        }
        names.push_back(entry.op->name);
    }
    detail::refuse("unknown operator '", name, "'; the operators are ", detail::join(names));
}

}  // namespace saltern
