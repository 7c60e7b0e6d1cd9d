#pragma once

// The list of all operators. Only a program that uses this header links all their kernels.

#include <span>
#include <string_view>

#include "saltern/operator.h"

namespace saltern {

struct StockOperator {
    const Operator* op;
    Table (*implementations)();
};

std::span<const StockOperator> all_operators();

/// Throws if no operator has that name.
const StockOperator& find_operator(std::string_view name);

}  // namespace saltern
