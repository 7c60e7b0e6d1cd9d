#pragma once

#include <Halide.h>

namespace saltern::generators {

/// Adds the last steps of lowering that Saltern's GPU schedules and runtime count on.
void add_gpu_lowering(Halide::Pipeline pipeline, const Halide::Target& target, bool hand_written);

/// Halide gives every module's device code the same name, so that in one object they would all launch the
/// last.
void name_device_code(Halide::Module& module);

}  // namespace saltern::generators
