#include "runtime/problem/targets.h"

#include <array>
#include <vector>

#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

constexpr auto targets = std::to_array<TargetInfo>({
    {.name = "x86-avx512",
     .schedules = "x86",
     .backend = Backend::cpu,
     .system = "x86-64-linux",
     .isa = Isa::avx512,
     .features = "sse41-avx-avx2-fma-f16c-avx512-avx512_skylake",
     .lanes = 16,
     .registers = 32,
     .converts_f16 = true},
    {.name = "x86-avx2",
     .schedules = "x86",
     .backend = Backend::cpu,
     .system = "x86-64-linux",
     .isa = Isa::avx2,
     .features = "sse41-avx-avx2-fma-f16c",
     .lanes = 8,
     .registers = 16,
     .converts_f16 = true},
    {.name = "x86-baseline",
     .schedules = "x86",
     .backend = Backend::cpu,
     .system = "x86-64-linux",
     .lanes = 4,
     .registers = 16},
    {.name = "arm",
     .schedules = "arm",
     .backend = Backend::cpu,
     .system = "arm-64-linux",
     .lanes = 4,
     .registers = 32},
    {.name = "opencl",
     .schedules = "opencl",
     .backend = Backend::opencl,
     .features = "opencl",
     .lanes = 32,
     .registers = 64,
     .warps = 2},
    // With 128 registers a thread, a multiprocessor's 65536 hold a block of 512 threads.
    {.name = "cuda",
     .schedules = "cuda",
     .backend = Backend::cuda,
     .features = "cuda-cuda_capability_50",
     .lanes = 32,
     .registers = 128,
     .warps = 8,
     .converts_f16 = true},
    // Tests run CUDA's schedules this way where there is no GPU.
    {.name = "cuda-on-opencl",
     .schedules = "cuda",
     .backend = Backend::opencl,
     .features = "opencl",
     .lanes = 32,
     .registers = 128,
     .warps = 8},
});

}  // namespace

const TargetInfo& find_target(std::string_view name) {
    std::vector<std::string_view> names;
    for (const TargetInfo& target : targets) {
        if (target.name == name) {
            return target;
        }
        names.push_back(target.name);
    }
    refuse("unknown target '", name, "'; the targets are ", join(names));
}

}  // namespace saltern::detail
