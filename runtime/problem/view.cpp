#include "saltern/view.h"

#include <algorithm>

#include "runtime/problem/names.h"

namespace saltern {

size_t size_of(DataType type) {
    return type == DataType::f64 ? 8 : type == DataType::f32 ? 4 : 2;
}

std::string_view name_of(DataType type) {
    return detail::name_in(detail::type_names, type);
}

std::string_view name_of(Layout layout) {
    return detail::name_in(detail::any_layout_names, layout);
}

std::string_view name_of(Backend backend) {
    return detail::name_in(detail::backend_names, backend);
}

Dims physical_shape(const Dims& logical, Layout layout) {
    Dims physical = logical;
    if (layout == Layout::nhwc && physical.rank() > 2) {
        std::rotate(physical.begin() + 1, physical.begin() + 2, physical.end());
    }
    if (const int block = channel_block(layout); block != 0 && physical.rank() > 2) {
        physical[1] = (physical[1] + block - 1) / block;
        physical.push_back(block);
    }
    return physical;
}

Dims logical_shape(const Dims& physical, Layout layout) {
    Dims logical = physical;
    if (layout == Layout::nhwc && logical.rank() > 2) {
        std::rotate(logical.begin() + 1, logical.end() - 1, logical.end());
    }
    if (const int block = channel_block(layout); block != 0 && logical.rank() > 3) {
        logical[1] *= block;
        logical.erase(logical.rank() - 1);
    }
    return logical;
}

}  // namespace saltern
