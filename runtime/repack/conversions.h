#pragma once

#include <array>

#include "saltern/view.h"

namespace saltern::repack {

struct Conversion {
    DataType from;
    DataType to;
};

/// A repack implementation has a kernel for each of these, in this order.
inline constexpr auto conversions = std::to_array<Conversion>({
    {DataType::f32, DataType::f32},
    {DataType::f16, DataType::f32},
    {DataType::bf16, DataType::f32},
    {DataType::f32, DataType::f16},
    {DataType::f32, DataType::bf16},
    {DataType::f16, DataType::f16},  // And bf16.
    {DataType::f64, DataType::f64},
});

/// The axes of a repack kernel's tensors.
inline constexpr int rank = 4;

}  // namespace saltern::repack
