// Threads, scratch and the choice of instruction set.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "runtime/core/arena.h"
#include "runtime/core/thread_pool.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

constexpr const char* threaded = "correlation shape=1x16x24x48 max_displacement=4 pad_size=4";

int64_t threads_in_process() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Context, RefusesAnImpossibleThreadCount) {
    EXPECT_THAT([] { Context({.threads = -1}); }, Fails(ErrorKind::invalid, "threads=-1"));
    EXPECT_THAT([] { Context({.threads = 5000}); }, Fails(ErrorKind::invalid, "threads=5000", "1024"));
}

TEST(Context, RefusesDeviceOptionsOnTheCpu) {
    int anything = 0;
    EXPECT_THAT([] { Context({.check_bounds = true}); }, Fails(ErrorKind::unsupported, "check_bounds"));
    EXPECT_THAT([&] { Context({.handles = {.queue = &anything}}); },
                Fails(ErrorKind::invalid, "backend=cpu"));
}

TEST(Context, OwnsItsThreads) {
    const int64_t before = threads_in_process();
    const Plan alone = plan_for(threaded, Context({.threads = 1}));
    expect_right(alone);
    EXPECT_LE(threads_in_process(), before);
    const Plan four = plan_for(threaded, Context({.threads = 4}));
    expect_right(four);
    EXPECT_NEAR(threads_in_process(), before + 3, 1);  // One that an earlier test joined may still be listed.
}

TEST(Context, ServesOnePlanToManyThreads) {
    const Plan plan = plan_for(threaded);
    const std::vector<HostTensor> inputs = random_inputs(plan.signature());
    const std::vector<HostTensor> expected = evaluate(plan, inputs);
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
        caller = std::jthread([&] {
            for (int run = 0; run < 8; ++run) {
                EXPECT_TRUE(evaluate(plan, inputs) == expected);
            }
        });
    }
}

TEST(Context, WorksInTheChildOfAFork) {
    const Plan plan = plan_for(threaded);
    const std::vector<HostTensor> inputs = random_inputs(plan.signature());
    const std::vector<HostTensor> expected = evaluate(plan, inputs);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(evaluate(plan, inputs) == expected ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

#if defined(__x86_64__)
TEST(Context, CapsTheInstructionSet) {
    const auto target = [](Isa cap) {
        return plan_for(threaded, Context({.max_isa = cap})).implementation().target;
    };
    const std::string_view avx2 = __builtin_cpu_supports("avx2") ? "x86-avx2" : "x86-baseline";
    EXPECT_EQ(target(Isa::baseline), "x86-baseline");
    EXPECT_EQ(target(Isa::avx2), avx2);
    EXPECT_EQ(target(Isa::avx512), __builtin_cpu_supports("avx512vl") ? "x86-avx512" : avx2);
}
#endif

TEST(ThreadPool, RunsEachTaskOnceAndNoWorkerTwiceAtATime) {
    struct Tally {
        std::vector<std::atomic<int>> runs;
        std::array<std::atomic<int>, 3> busy;
    };
    detail::ThreadPool pool(3);
    for (int count = 0; count < 200; ++count) {
        Tally tally{std::vector<std::atomic<int>>(count), {}};
        pool.run(
            count,
            [](void* closure, int worker, int index) {
                auto& [runs, busy] = *static_cast<Tally*>(closure);
                runs.at(index) += ++busy.at(worker);
                --busy.at(worker);
            },
            &tally);
        EXPECT_EQ(std::count(tally.runs.begin(), tally.runs.end(), 1), count);
    }
}

TEST(Arena, ReusesOneBlockOnceWarmAndSurvivesAFailure) {
    detail::Arena arena;
    EXPECT_EQ(arena.allocate(size_t{1} << 60), nullptr);
    arena.allocate(1000);
    arena.allocate(5000);
    arena.reset(arena.peak());

    void* first = arena.allocate(1000);
    void* second = arena.allocate(5000);
    EXPECT_EQ(static_cast<char*>(second) - static_cast<char*>(first), 1024 + detail::Arena::alignment);
    arena.release(first);
    arena.release(second);
    EXPECT_EQ(arena.allocate(6000), first);
}

}  // namespace
}  // namespace saltern::test
