#pragma once

// How enumerations are spelled in problems. A value's first name is its canonical one.

#include <algorithm>
#include <array>
#include <string_view>

#include "saltern/view.h"

namespace saltern::detail {

template <typename Value>
struct Named {
    std::string_view name;
    Value value;
};

template <typename Value, size_t count>
constexpr std::string_view name_in(const std::array<Named<Value>, count>& names, Value value) {
    for (const Named<Value>& named : names) {
        if (named.value == value) {
            return named.name;
        }
    }
    return "unknown";
}

inline constexpr auto boolean_names =
    std::to_array<Named<bool>>({{"true", true}, {"false", false}, {"1", true}, {"0", false}});

inline constexpr auto type_names = std::to_array<Named<DataType>>(
    {{"f32", DataType::f32}, {"f16", DataType::f16}, {"bf16", DataType::bf16}, {"f64", DataType::f64}});

/// The types that an operator with f32 arithmetic stores.
inline constexpr auto storage_type_names = std::to_array<Named<DataType>>(
    {{"f32", DataType::f32}, {"f16", DataType::f16}, {"bf16", DataType::bf16}});

inline constexpr auto layout_names = std::to_array<Named<Layout>>({{"nchw", Layout::nchw},
                                                                   {"nhwc", Layout::nhwc},
                                                                   {"ncw", Layout::nchw},
                                                                   {"nwc", Layout::nhwc},
                                                                   {"ncdhw", Layout::nchw},
                                                                   {"ndhwc", Layout::nhwc}});

inline constexpr auto any_layout_names = [] {
    std::array<Named<Layout>, layout_names.size() + 2> names = {
        {{"nchw8c", Layout::nchw8c}, {"nchw16c", Layout::nchw16c}}};
    std::ranges::copy(layout_names, names.begin() + 2);
    return names;
}();

inline constexpr auto backend_names = std::to_array<Named<Backend>>(
    {{"cpu", Backend::cpu}, {"opencl", Backend::opencl}, {"cuda", Backend::cuda}});

}  // namespace saltern::detail
