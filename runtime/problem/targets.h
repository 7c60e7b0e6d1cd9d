#pragma once

// The targets that kernels are compiled for, as generators and the runtime both know them.

#include <string_view>

#include "saltern/context.h"

namespace saltern::detail {

struct TargetInfo {
    std::string_view name;
    std::string_view schedules;  ///< Its folder in schedules/.
    Backend backend;
    std::string_view system =
        {};  ///< Halide's name for a CPU's architecture. Without one, kernels link on any.
    Isa isa = Isa::baseline;
    std::string_view features = {};  ///< Halide's names for the target's features.
    int lanes;                       ///< f32 values in a vector, or threads in a warp.
    int registers;                   ///< A CPU's vector registers, or a GPU thread's registers.
    int warps = 1;                   ///< A work-group of this many warps fits each of the target's devices.
    int multiprocessors = 1;         ///< A GPU's tiles are chosen for this many where no device is at hand.
    /// Whether Halide can convert f16 with an instruction. On ARM it only would with ARMv8.2, which
    /// Saltern does not require.
    bool converts_f16 = false;
};

/// The target with the same schedules and tiles whose code runs on any processor, or for CUDA through OpenCL.
/// It can check a schedule's results for a machine that is not at hand.
const TargetInfo& stand_in_for(const TargetInfo& target);

/// Throws if no target has that name.
const TargetInfo& find_target(std::string_view name);

}  // namespace saltern::detail
