#include "runtime/core/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

namespace saltern::detail {
namespace {

/// GNU's OpenMP pins the main thread when it is loaded. Until it starts more threads, only its list of places
/// shows the process's other CPUs.
void add_openmp_places(cpu_set_t& cpus) {
    const auto places = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_num_places"));
    const auto size_of_place = reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "omp_get_place_num_procs"));
    const auto list_place =
        reinterpret_cast<void (*)(int, int*)>(dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids"));
    for (int place = 0; places != nullptr && place < places(); ++place) {
        std::vector<int> members(size_of_place(place));
        list_place(place, members.data());
        for (const int cpu : members) {
            CPU_SET(cpu, &cpus);
        }
    }
}

/// Version 2 of cgroups keeps both numbers in one file, and version 1 in two. No limit is "max" or -1.
std::optional<double> quota_in(const std::filesystem::path& group, bool version_2) {
    int64_t quota = 0;
    int64_t period = 0;
    if (version_2) {
        std::ifstream(group / "cpu.max") >> quota >> period;
    } else {
        std::ifstream(group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? std::optional(static_cast<double>(quota) / static_cast<double>(period))
                                   : std::nullopt;
}

}  // namespace

uint32_t process_generation() {
    static std::atomic<uint32_t> generation = 1;
    // Unlike a static initialiser, pthread_once does not stay locked in a child forked during the call.
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, [] { ++generation; }); });
    return generation;
}

cpu_set_t process_cpus() {
    cpu_set_t cpus{};
    const auto add_thread = [&](pid_t thread) {
        if (cpu_set_t own; sched_getaffinity(thread, sizeof(own), &own) == 0) {
            CPU_OR(&cpus, &cpus, &own);
        }
    };
    add_thread(0);
    std::error_code no_proc;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", no_proc)) {
        add_thread(std::stoi(thread.path().filename()));
    }
    add_openmp_places(cpus);
    return cpus;
}

std::optional<double> cpu_quota(const std::string& root) {
    std::optional<double> least;
    std::ifstream memberships(root + "/proc/self/cgroup");
    std::string number;
    std::string controllers;
    std::string path;
    while (std::getline(std::getline(std::getline(memberships, number, ':'), controllers, ':'), path)) {
        const bool version_2 = controllers.empty();
        if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
            continue;
        }
        // Each ancestor limits it too. In a container the top folder is the container's own group.
        std::filesystem::path group = root + (version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
        for (const std::filesystem::path& name : std::filesystem::path(path)) {
            group /= name.relative_path();
            if (const std::optional<double> quota = quota_in(group, version_2);
                quota && (!least || quota < least)) {
                least = quota;
            }
        }
    }
    return least;
}

int default_threads() {
    const cpu_set_t cpus = process_cpus();
    // The set stays empty on a machine with more CPUs than it can hold.
    const double count = CPU_COUNT(&cpus) > 0 ? CPU_COUNT(&cpus) : std::thread::hardware_concurrency();
    return std::max(1, static_cast<int>(std::min(count, std::ceil(cpu_quota().value_or(count)))));
}

int level_2_cache_kb() {
    // A cache past these limits is either shared among cores, or too small to block for.
    static const auto kb = static_cast<int>(sysconf(_SC_LEVEL2_CACHE_SIZE) / 1024);
    return kb > 0 ? std::clamp(kb, 256, 2048) : 1024;
}

}  // namespace saltern::detail
