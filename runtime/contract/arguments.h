#pragma once

// A kernel's arguments are one struct, which its generator and its launcher both fill in. The struct is a
// template on the side that holds it: `InGenerator` has Halide's parameters, and `OnHost` numbers and views.
// Both sides take the arguments' order from its `for_each_field`, which lists the output last. The names
// there appear in the lowered code, where a nested struct's name, if any, prefixes those of its members.

#include <array>
#include <cstddef>

#include "saltern/view.h"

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

/// An input that is f32, whatever type the kernel's other inputs are stored in.
template <typename Side, int rank>
using Sums = Side::template Sums<rank>;

template <typename Side, int rank>
using Output = Side::template Output<rank>;

/// A kernel that takes any strides marks a place outside a tensor by adding 2^31. That only stays outside if
/// tensors span fewer elements than this.
inline constexpr int64_t strided_span_limit = int64_t{1} << 30;

/// Where a tensor's elements lie in its flat memory, for a kernel that takes any strides. Unlike Halide's
/// dimensions, the strides are in the view's order.
template <int rank>
struct Strided {
    template <typename Number>
    struct Layout {
        Number origin;
        std::array<Number, rank> strides;
        Number length;  ///< The extent of the flat memory.

        void for_each_field(auto visit) {
            visit("origin", origin);
            visit("stride", strides);
            visit("length", length);
        }
    };

    template <typename Side, typename Memory>
    struct Tensor {
        Integers<Side, Layout> layout;
        Memory memory;

        void for_each_field(auto visit) {
            visit("", layout);
            visit("", memory);
        }
    };
};

template <typename Side, int rank>
using StridedInput = Strided<rank>::template Tensor<Side, Input<Side, 1>>;

template <typename Side, int rank>
using StridedOutput = Strided<rank>::template Tensor<Side, Output<Side, 1>>;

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

/// A kernel that converts its tensors itself comes in two widths: one for f32, and one for both 16-bit types.
/// A row for one problem has only that problem's.
template <template <typename Side> class Arguments>
struct KernelWidths {
    size_t place;  ///< Among a row's kernels, which all come in widths.

    [[nodiscard]] KernelSlot<Arguments> slot(DataType type, bool for_one_problem) const {
        return {for_one_problem ? place : 2 * place + (type == DataType::f32 ? 0 : 1)};
    }
};

}  // namespace saltern
