#pragma once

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

/// Times whole public `run` calls, back to back, for about that long after one to warm up.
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
