#pragma once

// What the system gives this process to run on.

#include <sched.h>

#include <cstdint>
#include <optional>
#include <string>

namespace saltern::detail {

/// Starts at 1, and is higher in the child of each fork.
uint32_t process_generation();

/// The CPUs that any of the process's threads may run on. One thread's own mask says little, since OpenMP and
/// many servers pin each to a core.
cpu_set_t process_cpus();

/// The CPU time that the process's cgroups allow, in CPUs, if they limit it. Tests give another root.
std::optional<double> cpu_quota(const std::string& root = "");

/// Returns a thread for each of the process's CPUs, within its quota.
int default_threads();

/// The size of one core's level-2 cache, or 1024 where the system does not say.
int level_2_cache_kb();

}  // namespace saltern::detail
