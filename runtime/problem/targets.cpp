#include "runtime/problem/targets.h"

#include <algorithm>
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
     .warps = 2,
     .multiprocessors = 32},
    // With 128 registers a thread, a multiprocessor's 65536 hold a block of 512 threads.
    {.name = "cuda",
     .schedules = "cuda",
     .backend = Backend::cuda,
     .features = "cuda-cuda_capability_50",
     .lanes = 32,
     .registers = 128,
     .warps = 8,
     .multiprocessors = 132,
     .converts_f16 = true},
});

constexpr TargetInfo stand_in(std::string_view name) {
    TargetInfo target = *std::ranges::find(targets, name.substr(0, name.find("-on-")), &TargetInfo::name);
    const bool on_cpu = target.backend == Backend::cpu;
    target.name = name;
    target.backend = on_cpu ? Backend::cpu : Backend::opencl;
    target.system = {};
    target.features = on_cpu ? "" : "opencl";
    target.converts_f16 = false;
    return target;
}

constexpr std::array stand_ins = {stand_in("x86-avx512-on-host"), stand_in("x86-avx2-on-host"),
                                  stand_in("x86-baseline-on-host"), stand_in("arm-on-host"),
                                  stand_in("cuda-on-opencl")};

}  // namespace

const TargetInfo& stand_in_for(const TargetInfo& target) {
    const auto* found = std::ranges::find_if(stand_ins, [&](const TargetInfo& other) {
        return other.name.starts_with(concat(target.name, "-on-"));
    });
    return found != stand_ins.end() ? *found : find_target(target.name);
}

const TargetInfo& find_target(std::string_view name) {
    if (const auto* found = std::ranges::find(stand_ins, name, &TargetInfo::name); found != stand_ins.end()) {
        return *found;
    }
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
