#pragma once

// The targets that kernels are compiled for, as generators and the runtime both know them.

#include <string_view>

#include "saltern/context.h"

namespace saltern::detail {

struct TargetInfo {
    std::string_view name;
    Backend backend;
    Isa isa;
    std::string_view features;  ///< Halide's names for them.
    int lanes;                  ///< f32 values in a vector, or threads in a warp.
    int registers;              ///< Vector registers, or a thread's.
};

/// Throws if no target has that name.
const TargetInfo& find_target(std::string_view name);

}  // namespace saltern::detail
