#include "autoscheduler/target.h"

#include <regex>

#include "runtime/problem/text.h"
#include "saltern/plan.h"
#include "saltern/probe.h"

namespace saltern::lab {
namespace {

using namespace detail;

constexpr const char* x86 = "x86-64-linux";
constexpr const char* arm = "arm-64-linux";
#if defined(__aarch64__)
constexpr const char* own_system = arm;
#else
constexpr const char* own_system = x86;
#endif

std::string_view host_target(const ContextOptions& options) {
    if (options.backend != Backend::cpu) {
        return name_of(options.backend);
    }
    const Problem problem = Problem::parse(concat("probe elements=", probe_granule));
    return Plan(Context({.max_isa = options.max_isa}), probe_operator, problem, probe_implementations())
        .implementation()
        .target;
}

/// The target whose schedules suit a Halide target string.
std::string_view nearest_target(const std::string& halide) {
    if (!std::regex_match(halide, std::regex("(x86|arm)-64-linux(-[a-z0-9_]+)*"))) {
        fail(ErrorKind::unsupported, "target '", halide, "': a Halide target must start with ", x86, " or ",
             arm);
    }
    for (const auto& [feature, name] : {std::pair("-cuda", "cuda"),
                                        {"-opencl", "opencl"},
                                        {"arm-", "arm"},
                                        {"-avx512", "x86-avx512"},
                                        {"-avx2", "x86-avx2"}}) {
        if (halide.find(feature) != std::string::npos) {
            return name;
        }
    }
    return "x86-baseline";
}

}  // namespace

std::string Target::tool(std::string_view name) const {
    return concat(system.starts_with(own_system) ? ""
                  : system.starts_with(arm)      ? "aarch64-linux-gnu-"
                                                 : "x86_64-linux-gnu-",
                  name);
}

Target parse_target(std::string_view text, const ContextOptions& options) {
    const std::string name = Problem(text).name();
    if (name.find("-64") != std::string::npos || name.find("-32") != std::string::npos) {
        return {&find_target(nearest_target(name)), name};
    }
    const TargetInfo& info = find_target(name == "host" ? host_target(options) : name);
    return {&info, info.system.empty() ? own_system : std::string(info.system)};
}

bool runs_here(const Target& target, int device) try {
    const TargetInfo& info = *target.info;
    if (!target.is_cpu()) {
        return Context({.backend = info.backend, .device = device}).backend() == info.backend;
    }
    return info.system.empty() || host_target({.max_isa = info.isa}) == info.name;
} catch (const Error&) {
    return false;
}

}  // namespace saltern::lab
