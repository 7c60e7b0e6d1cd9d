#pragma once

// The kernels that copy a tensor of any strides into another, converting its type.

#include <array>

#include "runtime/contract/arguments.h"
#include "saltern/view.h"

namespace saltern::repack {

inline constexpr int rank = 4;

template <typename Side>
struct Arguments {
    Input<Side, rank> source;
    Output<Side, rank> target;

    void for_each_field(auto visit) {
        visit("source", source);
        visit("output", target);
    }
};

struct Conversion {
    DataType from;
    DataType to;
    KernelSlot<Arguments> kernel;
};

inline constexpr auto conversions = std::to_array<Conversion>({
    {DataType::f32, DataType::f32, {0}},
    {DataType::f16, DataType::f32, {1}},
    {DataType::bf16, DataType::f32, {2}},
    {DataType::f32, DataType::f16, {3}},
    {DataType::f32, DataType::bf16, {4}},
    {DataType::f16, DataType::f16, {5}},  // This one copies bf16 too.
    {DataType::f64, DataType::f64, {6}},
});

}  // namespace saltern::repack
