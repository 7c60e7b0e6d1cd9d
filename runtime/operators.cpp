#include "saltern/operators.h"

#include <array>
#include <vector>

#include "runtime/problem/text.h"
#include "saltern/saltern.h"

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
    {&winograd_convolution_operator, winograd_implementations},
    {&winograd_input_operator, winograd_input_implementations},
    {&winograd_filter_operator, winograd_filter_implementations},
    {&winograd_product_operator, winograd_implementations},
    {&winograd_output_operator, winograd_output_implementations},
    {&lrn_operator, lrn_implementations},
    {&lrn_backward_operator, lrn_backward_implementations},
    {&vol2col_operator, vol2col_implementations},
    {&col2vol_operator, vol2col_backward_implementations},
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
