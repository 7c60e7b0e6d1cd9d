#pragma once

// The launcher's side of a contract: see runtime/contract/arguments.h.

#include <array>
#include <concepts>
#include <cstdint>
#include <ranges>

#include "HalideRuntime.h"
#include "runtime/contract/arguments.h"
#include "runtime/contract/view_algebra.h"
#include "runtime/core/run.h"
#include "saltern/activation.h"

namespace saltern::detail {

/// An argument with no default, so that omitting it, or passing another kind of number, does not compile.
template <typename Value>
struct Required {
    template <std::convertible_to<Value> Given>
        requires(std::floating_point<Given> == std::floating_point<Value> &&
                 std::same_as<Given, bool> == std::same_as<Value, bool>)
    // NOLINTNEXTLINE(google-explicit-constructor): it stands for the value itself.
    Required(const Given& value) : given(value) {}

    Value given;
};

struct OnHost {
    using Integer = Required<int64_t>;
    template <template <typename Number> class Struct>
    using Integers = Required<Struct<int64_t>>;
    using Real = Required<float>;
    using Flag = Required<bool>;
    template <int rank>
    using Input = Required<ConstView>;
    template <int rank>
    using Sums = Required<ConstView>;
    template <int rank>
    using Output = Required<View>;
};

inline ActivationArguments<OnHost> arguments_of(const Activation& activation) {
    return {.kind = static_cast<int>(activation.kind),
            .slope = activation.slope,
            .limit = activation.relux_max_limit};
}

/// The view must be `indexable`. The return type is deduced, since Clang 19 crashes when it is spelt out.
template <int rank, typename Pointer>
auto strided(const BasicView<Pointer>& view) {
    typename Strided<rank>::template Layout<int64_t> layout{};
    const BasicView<Pointer> memory = flat(view, layout.origin);
    layout.length = memory.shape[0];
    for (int axis = 0; axis < rank; ++axis) {
        layout.strides.at(axis) = step_along(view, axis);
    }
    return typename Strided<rank>::template Tensor<OnHost, Required<BasicView<Pointer>>>{layout, memory};
}

/// Lays arguments out as Halide's calling convention has them. Launchers use `call_kernel`.
class KernelCall {
public:
    explicit KernelCall(Run& run) : run_(run) { arguments_[count_++] = static_cast<void*>(&user_context_); }
    KernelCall(const KernelCall&) = delete;
    KernelCall& operator=(const KernelCall&) = delete;
    ~KernelCall() = default;

    /// The view's last axis becomes the kernel's first dimension.
    void add_tensor(const ConstView& view);
    void add_tensor(const View& output);
    void add_integer(int64_t value);
    void add_real(float value);

    /// Adds one of a contract's fields, or each member of a struct or an array of them.
    template <typename Field>
    void add(Field& field) {
        if constexpr (requires { field.given; }) {
            add(field.given);
        } else if constexpr (std::integral<Field>) {
            add_integer(field);
        } else if constexpr (std::floating_point<Field>) {
            add_real(field);
        } else if constexpr (std::convertible_to<Field, ConstView>) {
            add_tensor(field);
        } else if constexpr (std::ranges::range<Field>) {
            for (auto& element : field) {
                add(element);
            }
        } else {
            field.for_each_field([this](std::string_view /*name*/, auto& member) { this->add(member); });
        }
    }

    /// Throws if the kernel fails.
    void operator()(Kernel kernel) { run_.call(kernel, arguments_.data()); }

    /// Given tensors without data, a CPU kernel only reports which of their elements it needs. This throws if
    /// any of those lie outside them.
    void query_bounds(Kernel kernel);

private:
    static constexpr int max_arguments = 160;
    static constexpr int max_tensors = 10;

    struct Tensor {
        halide_buffer_t buffer;
        std::array<halide_dimension_t, Dims::max_rank> dimensions;
        DevicePlace place;
    };

    Run& run_;
    void* user_context_ = &run_;
    // These are not cleared, since that would take as long as a small kernel.
    std::array<void*, max_arguments> arguments_;
    std::array<halide_scalar_value_t, max_arguments> scalars_;
    std::array<Tensor, max_tensors> tensors_;
    int count_ = 0;
    int tensor_count_ = 0;
};

/// Calls one of the row's kernels. Name each argument, as in `{.source = from, .target = to}`.
template <template <typename Side> class Arguments>
void call_kernel(Run& run, const Implementation& row, KernelSlot<Arguments> slot,
                 std::type_identity_t<Arguments<OnHost>> arguments) {
    KernelCall call(run);
    call.add(arguments);
    call(row.kernels[slot.index]);
}

}  // namespace saltern::detail
