#pragma once

// Schedules of a definition, as C++ files for a user to edit.

#include "generators/common/kernel_generator.h"
#include "runtime/problem/targets.h"

namespace saltern::generators {

/// A plain schedule that is right for any definition whose extents are constants.
std::string starter(const Halide::Pipeline& definition, const detail::TargetInfo& target);

/// The same directives as a saved schedule has. This also applies them.
std::string starter_from(const std::string& saved_schedule, const Halide::Pipeline& definition);

}  // namespace saltern::generators
