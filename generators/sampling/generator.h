#pragma once

// Joins the kernels on windows to this target's schedules, for a family's generator.

#include <optional>

#include "generators/common/kernel_generator.h"
#include "runtime/problem/targets.h"
#include "runtime/sampling/contract.h"

namespace saltern::sampling {

struct Request {
    const detail::TargetInfo* target;
    Slots slots;
    Tiles tiles;
    std::optional<Size<int64_t>> window;  ///< A size to compile in.
    bool with_bounds = false;             ///< Whether a CPU's row has that kernel too.
};

/// Appends the kernels to the family's own.
void add_kernels(const Request& request, std::vector<generators::KernelSource>& kernels);

/// Lets a GPU's kernel take these tensors with their channels on any stride.
void free_channels_on_gpu(const detail::TargetInfo& target, std::vector<Halide::OutputImageParam> tensors);

}  // namespace saltern::sampling
