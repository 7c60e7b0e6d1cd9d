// What threads share. These also run under ThreadSanitizer.

#include <atomic>
#include <thread>

#include "runtime/core/thread_pool.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

void on_threads(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int index = 0; index < count; ++index) {
        threads.emplace_back(work, index);
    }
}

void expect_alike_from_many_threads(const Context& context) {
    for (const std::string& problem : a_large_problem_of_each_operator()) {
        const Plan plan = plan_for(problem, context);
        const reference::Trial& trial = trial_for(plan.signature(), 1000);
        const std::vector<HostTensor> expected = evaluate(plan, trial.inputs());
        EXPECT_EQ(trial.judge(expected).fault, "") << problem;
        on_threads(
            3, [&](int /*index*/) { EXPECT_TRUE(evaluate(plan, trial.inputs()) == expected) << problem; });
    }
}

TEST(Concurrency, ManyThreadsShareAPlan) {
    expect_alike_from_many_threads(Context(strict));
}

TEST(Concurrency, ManyThreadsShareAPlanThatRunsOnTheCallersOwn) {
    const auto spawn = [](void* /*user*/, int count, void (*task)(void*, int), void* closure) {
        on_threads(count, [&](int index) { task(closure, index); });
    };
    expect_alike_from_many_threads(Context({.threads = 3, .parallel_for = {spawn}}));
}

TEST(Concurrency, ManyThreadsMakeContextsAndPlansAndSharePackedWeights) {
    const std::string problem = "deconvolution shape=1x16x12x20 out_channels=24 kernel=4 stride=2";
    const Plan first = plan_for(problem);
    const std::vector<HostTensor> inputs = random_inputs(first.signature());
    const std::vector<HostTensor> expected = evaluate(first, inputs);
    const PackedWeights weights = first.pack(inputs[1].view());
    on_threads(4, [&](int index) {
        for (int round = 0; round < 8; ++round) {
            std::vector<HostTensor> outputs = reference::blank_outputs(first.signature());
            plan_for(problem, index % 2 == 0 ? first.context() : Context(strict))
                .run(std::array{inputs[0].view()}, weights, std::array{outputs[0].view()});
            EXPECT_TRUE(outputs == expected);
        }
    });
}

TEST(Concurrency, ThePoolRunsEachTaskOnceAndNoWorkerTwiceAtATime) {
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

}  // namespace
}  // namespace saltern::test
