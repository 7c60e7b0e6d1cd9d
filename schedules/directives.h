#pragma once

// Scheduling steps for any target.

#include <Halide.h>

#include <optional>
#include <vector>

#include "generators/lowering/expressions.h"
#include "generators/lowering/loops.h"

namespace saltern::schedules {

using generators::constant_value;
using generators::fetching_ahead;
using generators::fuse_loops;
using generators::scatter_of;

inline constexpr auto guard = Halide::TailStrategy::GuardWithIf;
inline constexpr auto round_up = Halide::TailStrategy::RoundUp;

/// Says that the stage is computed for one value of each of these at a time, which Halide cannot always see.
inline void bound_to_one(Halide::Func stage, const std::vector<Halide::Var>& vars) {
    for (const Halide::Var& var : vars) {
        stage.bound_extent(var, 1);
    }
}

/// Returns the stage's loops for when the condition holds. They are a specialisation unless the condition is
/// known at compile time, and nothing if it never holds.
inline std::optional<Halide::Stage> specialize_on(Halide::Stage stage, const Halide::Expr& condition) {
    if (generators::is_always(condition)) {
        return stage;
    }
    if (generators::is_never(condition)) {
        return std::nullopt;
    }
    return stage.specialize(condition);
}

}  // namespace saltern::schedules
