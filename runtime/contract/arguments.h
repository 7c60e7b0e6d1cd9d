#pragma once

// A kernel's arguments are one struct, which its generator and its launcher both fill in. The struct is a
// template on the side that holds it: `InGenerator` has Halide's parameters, and `OnHost` numbers and views.
// Both sides take the arguments' order from its `for_each_field`, which lists the output last. The names
// there appear in the lowered code, where a nested struct's name, if any, prefixes those of its members.

#include <cstddef>

namespace saltern {

/// A kernel receives each integer as 32 bits.
template <typename Side>
using Integer = Side::Integer;

/// A struct or an array of integers.
template <typename Side, template <typename Number> class Struct>
using Integers = Side::template Integers<Struct>;

template <typename Side>
using Real = Side::Real;

template <typename Side>
using Flag = Side::Flag;

/// Comments list a tensor's axes as a view has them, outermost first. Halide's dimensions run the other way.
template <typename Side, int rank>
using Input = Side::template Input<rank>;

template <typename Side, int rank>
using Output = Side::template Output<rank>;

template <typename Side>
struct ActivationArguments {
    Integer<Side> kind;  ///< An `Activation::Kind`.
    Real<Side> slope;
    Real<Side> limit;

    void for_each_field(auto visit) {
        visit("activation", kind);
        visit("slope", slope);
        visit("limit", limit);
    }
};

/// Which of an implementation's kernels takes these arguments.
template <template <typename Side> class Arguments>
struct KernelSlot {
    size_t index;
};

}  // namespace saltern
