#include "runtime/core/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <tuple>
#include <vector>

namespace saltern::detail {
namespace {

// Waking a sleeper takes tens of microseconds, as long as a small layer. Spinning for much longer than
// that would take the core from whatever the program runs between our layers.
constexpr std::chrono::microseconds spin_time{100};

void pause_core() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

/// False if the time ran out first.
template <typename Condition>
bool spin_until(Condition done) {
    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    while (!done()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        pause_core();
    }
    return true;
}

/// Starts at 1, and is higher in the child of each fork.
uint32_t process_generation() {
    static std::atomic<uint32_t> generation = 1;
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
    return generation;
}

}  // namespace

int available_cpus() {
    cpu_set_t mask;
    const bool known = sched_getaffinity(0, sizeof(mask), &mask) == 0;
    return std::max(1, known ? CPU_COUNT(&mask) : static_cast<int>(std::thread::hardware_concurrency()));
}

/// The helper threads and the loop that they share. The caller is worker 0, and never waits for a helper
/// that has not turned up: it takes that helper's tasks.
class ThreadPool::Crew {
public:
    explicit Crew(int threads) : shares_(threads) {
        helpers_.reserve(threads - 1);
        try {
            for (int worker = 1; worker < threads; ++worker) {
                helpers_.emplace_back([this, worker] { serve(worker); });
            }
        } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
            // The system has no more threads to give. Those we have take the others' shares.
        }
    }
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    ~Crew() {
        dismissed_ = true;
        call_helpers();
        for (std::thread& helper : helpers_) {
            helper.join();
        }
    }

    /// Threads do not survive a fork, so a child can neither use nor join its parent's crew.
    [[nodiscard]] bool inherited() const { return generation_ != process_generation(); }

    void run(int count, Task task, void* closure) {
        task_ = task;
        closure_ = closure;
        const auto workers = std::ssize(shares_);
        for (int64_t worker = 0; worker < workers; ++worker) {
            shares_[worker].next = count * worker / workers;
            shares_[worker].end = count * (worker + 1) / workers;
        }
        open_ = true;
        call_helpers();
        work(0);
        open_ = false;
        while (!spin_until([&] { return at_work_ == 0; })) {
            std::this_thread::yield();
        }
    }

private:
    // A worker starts on the same run of tasks each time, which finds its data still in that core's cache.
    struct alignas(64) Share {
        std::atomic<int64_t> next;
        int64_t end;
    };

    void work(int worker) {
        for (size_t offset = 0; offset < shares_.size(); ++offset) {
            Share& share = shares_[(worker + offset) % shares_.size()];
            for (int64_t index = share.next++; index < share.end; index = share.next++) {
                task_(closure_, worker, static_cast<int>(index));
            }
        }
    }

    void call_helpers() {
        ++calls_;
        calls_.notify_all();
    }

    void serve(int worker) {
        for (int answered = 0; !dismissed_;) {
            if (!spin_until([&] { return calls_ != answered; })) {
                calls_.wait(answered);
            }
            answered = calls_;
            ++at_work_;
            if (open_) {
                work(worker);
            }
            --at_work_;
        }
    }

    const uint32_t generation_ = process_generation();
    std::vector<Share> shares_;
    std::vector<std::thread> helpers_;
    Task task_ = nullptr;
    void* closure_ = nullptr;
    std::atomic<int> calls_ = 0;
    std::atomic<int> at_work_ = 0;
    std::atomic<bool> open_ = false;
    std::atomic<bool> dismissed_ = false;
};

ThreadPool::ThreadPool(int threads, const ParallelFor& lent) : threads_(threads), lent_(lent) {}

ThreadPool::~ThreadPool() {
    if (crew_ && crew_->inherited()) {
        std::ignore = crew_.release();
    }
}

void ThreadPool::run_on_lent(int count, Task task, void* closure) const {
    const int workers = std::min(count, threads_);
    // Neighbouring tasks share cache lines, so a worker takes a stretch of them. Eight each even the load.
    const int64_t stretch = std::max(1, count / (8 * workers));
    std::atomic<int64_t> next = 0;
    auto work = [&](int worker) {
        for (int64_t first = 0; (first = next.fetch_add(stretch)) < count;) {
            for (int64_t index = first; index < std::min<int64_t>(first + stretch, count); ++index) {
                task(closure, worker, static_cast<int>(index));
            }
        }
    };
    using Work = decltype(work);
    lent_.run(
        lent_.user, workers, [](void* self, int worker) { (*static_cast<Work*>(self))(worker); }, &work);
}

void ThreadPool::run(int count, Task task, void* closure) {
    const bool shared = count > 1 && threads_ > 1;
    if (shared && lent_.run != nullptr) {
        run_on_lent(count, task, closure);
        return;
    }
    const uint32_t generation = process_generation();
    if (shared && holder_.exchange(generation) != generation) {
        const std::unique_ptr<std::atomic<uint32_t>, decltype([](auto* holder) { *holder = 0; })> held(
            &holder_);
        if (!crew_ || crew_->inherited()) {
            std::ignore = crew_.release();
            crew_ = std::make_unique<Crew>(threads_);
        }
        crew_->run(count, task, closure);
        return;
    }
    for (int index = 0; index < count; ++index) {
        task(closure, 0, index);
    }
}

}  // namespace saltern::detail
