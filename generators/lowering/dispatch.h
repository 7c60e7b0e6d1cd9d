#pragma once

// Halide's `specialize` copies one stage's loops, but leaves a kernel's other stages and its bounds general.
// So a kernel with constant arguments is lowered on its own, behind a test of those arguments.

#include <Halide.h>

#include <optional>

namespace saltern::generators {

/// A value for each scalar argument, and an extent and a stride for each of a tensor's dimensions, in the
/// arguments' order. A real number is given by its bits. Those that are left out may be anything.
using KnownArguments = std::vector<std::optional<int>>;

struct Version {
    KnownArguments known;
    Halide::Module module;
};

/// A kernel that calls the first of the versions whose arguments it was given, or else the general one.
Halide::Module dispatcher(const std::string& name, const std::vector<Version>& versions,
                          const Halide::Module& general);

}  // namespace saltern::generators
