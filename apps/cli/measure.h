#pragma once

#include <functional>
#include <limits>

#include "reference/binding.h"
#include "saltern/plan.h"

namespace saltern::cli {

/// The reference is a thousand times slower than the kernels. `saltern check` compares every element.
inline constexpr int64_t verified_elements = 4096;

struct Timing {
    double min_ms;
    double median_ms;
    double device_ms;  ///< The least time by the device's own clock, without queueing and waiting.
};

/// Some work, which returns when it is done, with its time by the device's own clock.
using Work = std::function<double()>;

/// Waits for a run, and returns what `Work` does.
double finish(const Event& event);

/// Collects the times of some work's repeats. The first only warms up.
class Stopwatch {
public:
    double time(const Work& work);

    [[nodiscard]] size_t runs() const { return times_.size(); }
    [[nodiscard]] Timing timing() const;

private:
    bool is_warm_ = false;
    std::vector<double> times_;
    double device_ms_ = std::numeric_limits<double>::infinity();
};

/// Repeats the work for about that long, after once to warm up.
Timing time_repeatedly(const Work& work, double seconds, size_t least_runs = 5);

/// Times whole public `run` calls in that way.
Timing time_runs(const reference::Binding& binding, double seconds, size_t least_runs = 5);

/// What the context's threads or device can do at best, measured with the library's own probe kernel.
class Roofline {
public:
    explicit Roofline(const Context& context);

    [[nodiscard]] double peak_gflops() const { return peak_gflops_; }

    /// The speed of a copy that moves that many bytes, and so lives in the same level of the cache.
    [[nodiscard]] double copy_gbps(double bytes, double seconds) const;

    /// The least time that a problem's arithmetic and its memory traffic allow.
    [[nodiscard]] double least_ms(const Signature& signature) const;

private:
    [[nodiscard]] double probe_ms(int64_t elements, int rounds, double seconds = 0.2) const;

    Context context_;
    double peak_gflops_ = 0;
};

}  // namespace saltern::cli
