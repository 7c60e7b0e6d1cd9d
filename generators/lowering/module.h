#pragma once

// From a scheduled pipeline to a module that can be linked with others.

#include <Halide.h>

#include <string>
#include <vector>

namespace saltern::generators {

struct KernelPipeline {
    Halide::Pipeline pipeline;
    std::vector<Halide::Argument> inputs;
};

/// Halide's lowering, and then the passes in passes.h that the target needs.
Halide::Module lower(KernelPipeline kernel, const std::string& name, const Halide::Target& target,
                     bool hand_written);

/// Links as `Halide::link_modules` does, but remembers whether any module has strict floats.
Halide::Module link(const std::string& name, const std::vector<Halide::Module>& modules);

/// Returns the loop nest as text, which Halide itself can only print.
std::string loop_nest(Halide::Pipeline pipeline);

std::string lowered_code(const Halide::Module& module);

/// PTX or OpenCL source, or nothing for a CPU.
std::string device_code(const Halide::Module& module);

}  // namespace saltern::generators
