// How many threads a context takes, where they run, and in which floating-point mode.

#include <sched.h>
#include <unistd.h>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include "runtime/core/process.h"
#include "runtime/core/thread_pool.h"
#include "runtime/problem/text.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

int own_cpus() {
    cpu_set_t cpus;
    EXPECT_EQ(sched_getaffinity(0, sizeof(cpus), &cpus), 0);
    return CPU_COUNT(&cpus);
}

void on_a_pinned_thread(const std::function<void()>& work) {
    std::jthread([&] {
        cpu_set_t one{};
        CPU_SET(sched_getcpu(), &one);
        ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
        work();
    }).join();
}

/// What `probe` gives on each of the pool's two threads. Neither task ends before both have begun.
std::array<int, 2> on_both_threads(detail::ThreadPool& pool, int (*probe)()) {
    struct Meeting {
        int (*probe)();
        std::latch both{2};
        std::array<int, 2> results{};
    } meeting{probe};
    const auto attend = [](void* closure, int worker, int /*index*/) {
        Meeting& shared = *static_cast<Meeting*>(closure);
        shared.results.at(worker) = shared.probe();
        shared.both.arrive_and_wait();
    };
    pool.run(2, attend, &meeting);
    return meeting.results;
}

TEST(Threads, APinnedCallerStillGetsTheWholeProcesssCpus) {
    const int cpus = own_cpus();
    if (cpus == 1) {
        GTEST_SKIP() << "the process has only one CPU";
    }
    const int usual = Context().threads();
    on_a_pinned_thread([&] {
        EXPECT_EQ(Context().threads(), usual);
        detail::ThreadPool pool(2);
        EXPECT_THAT(on_both_threads(pool, own_cpus), testing::ElementsAre(1, cpus));
    });
}

std::optional<double> quota_with(std::initializer_list<std::pair<const char*, const char*>> files) {
    const std::filesystem::path root = detail::concat(testing::TempDir(), "saltern-cgroups-", getpid());
    for (const auto& [name, text] : files) {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text << '\n';
    }
    const std::optional<double> quota = detail::cpu_quota(root);
    std::filesystem::remove_all(root);
    return quota;
}

TEST(Threads, TheQuotaIsTheLeastOfTheCgroupAndItsAncestors) {
    EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/pod/app"},
                          {"sys/fs/cgroup/cpu.max", "800000 100000"},
                          {"sys/fs/cgroup/pod/cpu.max", "150000 100000"},
                          {"sys/fs/cgroup/pod/app/cpu.max", "max 100000"}}),
              1.5);
    // Version 1, in a container that sees only its own group.
    EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000"}}),
              3);
    EXPECT_EQ(quota_with({{"proc/self/cgroup", "4:cpu:/"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
              std::nullopt);
    EXPECT_EQ(quota_with({}), std::nullopt);
}

// Flushing to zero is in the same register as rounding, and only rounding has a portable switch.
TEST(Threads, WorkersFollowTheCallersFloatingPointMode) {
    const auto on_threads_of_their_own_mode = [](void* /*user*/, int count, void (*task)(void*, int),
                                                 void* closure) {
        std::vector<std::jthread> threads;
        threads.reserve(count);
        for (int index = 0; index < count; ++index) {
            threads.emplace_back([=] {
                std::fesetround(FE_DOWNWARD);
                task(closure, index);
                EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
            });
        }
    };
    for (const ParallelFor& lent : {ParallelFor(), ParallelFor{on_threads_of_their_own_mode}}) {
        detail::ThreadPool pool(2, lent);
        for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
            std::fesetround(mode);
            EXPECT_THAT(on_both_threads(pool, std::fegetround), testing::Each(mode));
        }
    }
}

}  // namespace
}  // namespace saltern::test
