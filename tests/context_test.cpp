// Threads, scratch and the choice of instruction set.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/core/arena.h"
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

TEST(Context, StartsNoThreadBesideTheCallersOwn) {
    int loops = 0;
    const auto backwards = [](void* user, int count, void (*task)(void*, int), void* closure) {
        ++*static_cast<int*>(user);
        EXPECT_LE(count, 4);
        while (count-- > 0) {
            task(closure, count);
        }
    };
    const int64_t before = threads_in_process();
    const Plan plan = plan_for(threaded, Context({.threads = 4, .parallel_for = {backwards, &loops}}));
    expect_right(plan);
    EXPECT_GT(loops, 0);
    EXPECT_LE(threads_in_process(), before);
}

TEST(Context, TurnsWhatTheCallersFunctionsThrowIntoErrors) {
    const ParallelFor no_threads = {
        [](void*, int, void (*)(void*, int), void*) { throw std::runtime_error("busy"); }};
    const Allocator no_memory = {[](void*, size_t, size_t) -> void* { throw std::bad_alloc(); },
                                 [](void*, void*) {}};
    EXPECT_THAT(
        [&] { expect_right(plan_for(threaded, Context({.threads = 2, .parallel_for = no_threads}))); },
        Fails(ErrorKind::device, "parallel_for threw"));
    EXPECT_THAT([&] { expect_right(plan_for(threaded, Context({.allocator = no_memory}))); },
                Fails(ErrorKind::out_of_memory, "allocate"));
    EXPECT_THAT([&] { Context({.allocator = {.allocate = no_memory.allocate}}); },
                Fails(ErrorKind::invalid, "release"));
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
