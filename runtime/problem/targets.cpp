#include "runtime/problem/targets.h"

#include <array>
#include <vector>

#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

constexpr auto targets = std::to_array<TargetInfo>({
    {"x86-avx512", Backend::cpu, Isa::avx512, "sse41-avx-avx2-fma-f16c-avx512-avx512_skylake", 16, 32},
    {"x86-avx2", Backend::cpu, Isa::avx2, "sse41-avx-avx2-fma-f16c", 8, 16},
    {"x86-baseline", Backend::cpu, Isa::baseline, "", 4, 16},
    {"arm", Backend::cpu, Isa::baseline, "", 4, 32},
    {"opencl", Backend::opencl, Isa::baseline, "opencl", 32, 64},
    // A multiprocessor's 65536 registers then hold a block of 512 threads.
    {"cuda", Backend::cuda, Isa::baseline, "cuda-cuda_capability_50", 32, 128},
    // CUDA's schedules where there is no GPU, for tests.
    {"cuda-on-opencl", Backend::opencl, Isa::baseline, "opencl", 32, 128},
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
