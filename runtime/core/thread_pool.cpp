#include "runtime/core/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>
#include <tuple>
#include <vector>

#include "runtime/core/process.h"
#include "runtime/core/shares.h"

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

/// Returns false if the time ran out first.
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

/// Returns this thread's rounding mode, and whether it flushes subnormal numbers to zero.
std::fenv_t float_mode() {
    std::fenv_t mode;
    std::fegetenv(&mode);
    return mode;
}

/// A new thread inherits its creator's affinity, which would put all of a pinned
/// caller's helpers on one core.
cpu_set_t cpus_for(int threads) {
    cpu_set_t own;
    return sched_getaffinity(0, sizeof(own), &own) == 0 && CPU_COUNT(&own) >= threads ? own : process_cpus();
}

}  // namespace

bool prepare_thread() noexcept {
    // A pthread key is the one per-thread value that can be looked up without allocating.
    static pthread_key_t prepared;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { pthread_key_create(&prepared, nullptr); });
    if (pthread_getspecific(prepared) != nullptr) {
        return true;
    }
    constexpr size_t ample_bytes = 64 << 10;
    void* volatile room = std::malloc(ample_bytes);
    if (room == nullptr) {
        return false;
    }
    std::free(room);
    // Using one thread-local variable allocates all of its library's: here ours, and the C++ runtime's.
    thread_local volatile int exceptions = 0;
    exceptions = std::uncaught_exceptions();
    return pthread_setspecific(prepared, const_cast<int*>(&exceptions)) == 0;
}

/// The helper threads and the loop that they share. The caller is worker 0, and never waits for a helper
/// that has not turned up: it takes that helper's tasks.
class ThreadPool::Crew {
public:
    explicit Crew(int threads) : room_(threads), cpus_(cpus_for(threads)) {
        helpers_.reserve(threads - 1);
        try {
            for (int worker = 1; worker < threads; ++worker) {
                helpers_.emplace_back([this, worker] { serve(worker); });
                // Helpers start one at a time, so that none takes the last memory while another prepares.
                started_.wait(worker - 1);
            }
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
            // The system has no more threads or memory to give. Those we have take the others' shares.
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
        float_mode_ = float_mode();
        shares_.deal(count);
        open_ = true;
        call_helpers();
        work(0);
        open_ = false;
        while (!spin_until([&] { return at_work_ == 0; })) {
            std::this_thread::yield();
        }
    }

private:
    void work(int worker) {
        shares_.work(worker, [&](int index) { task_(closure_, worker, index); });
    }

    void call_helpers() {
        ++calls_;
        calls_.notify_all();
    }

    void serve(int worker) {
        sched_setaffinity(0, sizeof(cpus_), &cpus_);
        const bool prepared = prepare_thread();
        ++started_;
        started_.notify_one();
        for (int answered = 0; prepared && !dismissed_;) {
            if (!spin_until([&] { return calls_ != answered; })) {
                calls_.wait(answered);
            }
            answered = calls_;
            ++at_work_;
            if (open_) {
                std::fesetenv(&float_mode_);
                work(worker);
            }
            --at_work_;
        }
    }

    const uint32_t generation_ = process_generation();
    std::vector<Share> room_;
    Shares shares_{room_};
    const cpu_set_t cpus_;
    std::vector<std::thread> helpers_;
    Task task_ = nullptr;
    void* closure_ = nullptr;
    std::fenv_t float_mode_{};
    std::atomic<int> started_ = 0;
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
    // Any number of runs may be here at once, so the shares are on the stack. Further workers join in on
    // them.
    std::array<Share, 64> room;
    Shares shares({room.data(), std::min<size_t>(workers, room.size())});
    shares.deal(count);
    auto work = [&](int worker) { shares.work(worker, [&](int index) { task(closure, worker, index); }); };
    auto work_as_caller = [&, mode = float_mode()](int worker) {
        if (prepare_thread()) {
            const std::fenv_t own = float_mode();
            std::fesetenv(&mode);
            work(worker);
            std::fesetenv(&own);
        }
    };
    using Work = decltype(work_as_caller);
    lent_.run(
        lent_.user, workers, [](void* self, int worker) { (*static_cast<Work*>(self))(worker); },
        &work_as_caller);
    work(0);  // Tasks are left only if no thread could be prepared.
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
