#pragma once

#include <HalideRuntime.h>

#include <array>
#include <cstdint>

#include "runtime/core/run.h"
#include "saltern/activation.h"

namespace saltern::detail {

/// Collects a kernel's arguments, in the order its generator declares them, and calls it.
class KernelCall {
public:
    explicit KernelCall(Run& run) : run_(run) { arguments_[count_++] = static_cast<void*>(&user_context_); }
    KernelCall(const KernelCall&) = delete;
    KernelCall& operator=(const KernelCall&) = delete;
    ~KernelCall() = default;

    /// The view's last axis becomes the kernel's first dimension.
    KernelCall& tensor(const ConstView& view);
    KernelCall& integer(int64_t value);
    KernelCall& real(float value);
    KernelCall& activation(const Activation& activation);

    void operator()(Kernel kernel);

private:
    static constexpr int max_arguments = 64;
    static constexpr int max_tensors = 6;

    struct Tensor {
        halide_buffer_t buffer;
        std::array<halide_dimension_t, Dims::max_rank> dimensions;
        DevicePlace place;
    };

    Run& run_;
    void* user_context_ = &run_;
    std::array<void*, max_arguments> arguments_{};
    std::array<halide_scalar_value_t, max_arguments> scalars_;
    std::array<Tensor, max_tensors> tensors_{};
    int count_ = 0;
    int tensor_count_ = 0;
};

}  // namespace saltern::detail
