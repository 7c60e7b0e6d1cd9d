#pragma once

// The kernels for the nodes between a model's layers. See glue.h.

#include "runtime/contract/arguments.h"

namespace saltern::glue {

/// What a formula does with its first two operands. `leak` multiplies a negative first by the second.
enum class Pairing { first, add, subtract, multiply, divide, maximum, minimum, leak };

/// result = activation(pairing(first, second) + addend)
///
/// The tensors have one shape, except that an operand's rows may have one element, which is then repeated.
template <typename Side>
struct CombineArguments {
    Integer<Side> pairing;
    Flag<Side> adds;
    ActivationArguments<Side> activation;
    Input<Side, 3> first;
    Input<Side, 3> second;
    Input<Side, 3> addend;
    Output<Side, 3> result;

    void for_each_field(auto visit) {
        visit("pairing", pairing);
        visit("adds", adds);
        visit("", activation);
        visit("first", first);
        visit("second", second);
        visit("addend", addend);
        visit("result", result);
    }
};

/// result[n, z, y, x, c] = the weighted sum, or the maximum, of image[n, tap of z, tap of y, tap of x, c]
///
/// A table has a row for each position of the result along its axis: how many taps that has, and then each
/// tap's index and weight. Counts and indices are the bits of 32-bit integers.
template <typename Side>
struct ResampleArguments {
    std::array<Input<Side, 2>, 3> tables;  ///< Those of x, y and z.
    Input<Side, 5> image;
    Output<Side, 5> result;

    void for_each_field(auto visit) {
        visit("table", tables);
        visit("image", image);
        visit("result", result);
    }
};

inline constexpr KernelSlot<CombineArguments> combine_kernel{0};
inline constexpr KernelSlot<ResampleArguments> sum_kernel{1};
inline constexpr KernelSlot<ResampleArguments> maximum_kernel{2};

}  // namespace saltern::glue
