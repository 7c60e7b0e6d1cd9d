#include "saltern/operators.h"

#include "runtime/c_api/handles.h"

namespace saltern {

std::span<const StockOperator> all_operators() {
    return saltern_all_operators()->list;
}

const StockOperator& find_operator(std::string_view name) {
    return saltern_all_operators()->find(name);
}

}  // namespace saltern
