#pragma once

// A method's launcher works out its kernels' loops and strides from the problem, in steps that differ for
// each family. So to learn which of them are constants, it is run with kernels that only note their
// arguments.

#include <optional>

#include "autoscheduler/compiler.h"

namespace saltern::lab {

/// The arguments that stay the same from call to call, on dense tensors and with any number of threads, as
/// the generator's `--calls` takes them. A GPU's launcher needs its device, so there the result is empty.
std::string constant_arguments(const Problem& problem, const Target& target, const Recipe& recipe);

/// Returns a hash of all the calls that a run makes, or nothing for a GPU.
std::optional<size_t> hash_of_calls(const Problem& problem, const Target& target, const Recipe& recipe,
                                    int threads);

}  // namespace saltern::lab
