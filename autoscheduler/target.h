#pragma once

#include <string>
#include <string_view>

#include "runtime/problem/targets.h"

namespace saltern::lab {

/// What to compile for.
struct Target {
    const detail::TargetInfo* info;
    std::string system;  ///< Halide's name for the machine that links the code, with any further features.

    [[nodiscard]] std::string name() const { return std::string(info->name); }

    [[nodiscard]] bool is_cpu() const { return info->backend == Backend::cpu; }

    /// The GNU tool of that name for the target's architecture.
    [[nodiscard]] std::string tool(std::string_view name) const;
};

/// Accepts `host`, one of Saltern's targets, or a Halide target string. `host` follows the options'
/// back end and `max_isa`.
Target parse_target(std::string_view text, const ContextOptions& options = {});

/// Whether this program can run the target's kernels, on this processor or on that device.
bool runs_here(const Target& target, int device);

}  // namespace saltern::lab
