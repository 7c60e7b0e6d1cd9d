#pragma once

// Each test here shows one fault of Halide's, and then that the workaround in generators/lowering mends it.
// When the first half fails after an upgrade of Halide, that workaround can go.

#include <Halide.h>
#include <gmock/gmock.h>

#include <string>

namespace saltern::test {

inline const Halide::Target avx2("x86-64-linux-sse41-avx-avx2-fma-f16c-no_runtime-no_bounds_query");
inline const Halide::Target opencl("x86-64-linux-opencl-no_runtime-no_bounds_query");

Halide::Module module_of(Halide::Pipeline pipeline, const Halide::Target& target,
                         const std::string& name = "kernel");

/// The host's lowered code.
std::string stmt_of(const Halide::Pipeline& pipeline, const Halide::Target& target = avx2);

std::string assembly_of(const Halide::Pipeline& pipeline, const Halide::Target& target = avx2);

/// OpenCL source, without the prelude that every kernel has.
std::string opencl_of(const Halide::Pipeline& pipeline);

int occurrences(const std::string& text, std::string_view word);

}  // namespace saltern::test
