#pragma once

#include "autoscheduler/compiler.h"

namespace saltern::lab {

/// The folder's own name, made into a C identifier.
std::string library_name(const Path& folder);

/// Writes lib<name>.a, <name>.h and launcher/ into the folder. Every symbol starts with the name, so any
/// number of such libraries link into one program. Returns any warning about the schedule.
std::string emit(const Compiler& compiler, Schedule schedule, const Command& flags, const std::string& name,
                 const Path& folder, double seconds);

}  // namespace saltern::lab
