#pragma once

#include <string>

namespace saltern::generators {

/// Halide's PTX addresses shared memory from zero, without declaring it. From Hopper on, the first kilobyte
/// there is the system's. This declares the launch's shared memory, and makes each address relative to that.
std::string with_declared_shared_memory(const std::string& ptx);

}  // namespace saltern::generators
