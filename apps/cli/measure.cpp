#include "apps/cli/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "saltern/probe.h"

namespace saltern::cli {

Timing time_runs(const reference::Binding& binding, double seconds) {
    using Clock = std::chrono::steady_clock;
    binding.run();
    std::vector<double> times;
    const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
    while (times.size() < 5 || Clock::now() < deadline) {
        const Clock::time_point start = Clock::now();
        binding.run();
        times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    std::ranges::sort(times);
    return {times.front(), times[times.size() / 2]};
}

Roofline::Roofline(const Context& context) : context_(context) {
    constexpr int rounds = 1024;
    const int64_t elements = probe_granule * 2 * context.threads();
    peak_gflops_ = 2e-6 * rounds * static_cast<double>(elements) / probe_ms(elements, rounds);
}

double Roofline::copy_gbps(double bytes) const {
    constexpr double most_bytes = 1 << 30;  // Past every cache.
    const auto granules =
        static_cast<int64_t>(std::min(bytes, most_bytes) / (2 * sizeof(float) * probe_granule));
    const int64_t elements = std::max<int64_t>(granules, 1) * probe_granule;
    return 2e-6 * sizeof(float) * static_cast<double>(elements) / probe_ms(elements, 0);
}

double Roofline::probe_ms(int64_t elements, int rounds) const {
    const Problem problem = Problem::parse(fmt::format("probe elements={} rounds={}", elements, rounds));
    std::vector inputs = {reference::HostTensor(DataType::f32, {elements})};
    std::fill_n(static_cast<float*>(inputs[0].view().data), elements, 1.0F);
    return time_runs({Plan(context_, probe_operator, problem, probe_implementations()), inputs}, 0.2).min_ms;
}

}  // namespace saltern::cli
