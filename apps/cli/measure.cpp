#include "apps/cli/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "saltern/probe.h"

namespace saltern::cli {

using Clock = std::chrono::steady_clock;

double finish(const Event& event) {
    event.wait();
    return event.milliseconds();
}

double Stopwatch::time(const Work& work) {
    const Clock::time_point start = Clock::now();
    const double device_ms = work();
    if (std::exchange(is_warm_, true)) {
        times_.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        device_ms_ = std::min(device_ms_, device_ms);
    }
    return device_ms;
}

Timing Stopwatch::timing() const {
    std::vector<double> times = times_;
    std::ranges::sort(times);
    return {times.front(), times[times.size() / 2], device_ms_};
}

Timing time_repeatedly(const Work& work, double seconds, size_t least_runs) {
    Stopwatch watch;
    watch.time(work);
    const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
    while (watch.runs() < least_runs || Clock::now() < deadline) {
        watch.time(work);
    }
    return watch.timing();
}

Timing time_runs(const reference::Binding& binding, double seconds, size_t least_runs) {
    return time_repeatedly([&] { return finish(binding.start()); }, seconds, least_runs);
}

Roofline::Roofline(const Context& context) : context_(context) {
    constexpr int rounds = 1024;
    // A GPU takes far more work than a CPU to fill.
    double ms = 0;
    for (int64_t elements = probe_granule * 2 * context.threads(); ms < 0.2; elements *= 8) {
        // A busy neighbour can halve one whole measurement.
        ms = std::min({probe_ms(elements, rounds), probe_ms(elements, rounds), probe_ms(elements, rounds)});
        peak_gflops_ = 2e-6 * rounds * static_cast<double>(elements) / ms;
    }
}

double Roofline::copy_gbps(double bytes, double seconds) const {
    constexpr double most_bytes = 1 << 30;  // This is larger than any cache.
    const auto granules =
        static_cast<int64_t>(std::min(bytes, most_bytes) / (2 * sizeof(float) * probe_granule));
    const int64_t elements = std::max<int64_t>(granules, 1) * probe_granule;
    return 2e-6 * sizeof(float) * static_cast<double>(elements) / probe_ms(elements, 0, seconds);
}

double Roofline::least_ms(const Signature& signature) const {
    // A busy neighbour can halve one whole measurement.
    const auto copy = [&] { return copy_gbps(signature.bytes, 0.3); };
    return 1e-6 *
           std::max(signature.flops / peak_gflops_, signature.bytes / std::max({copy(), copy(), copy()}));
}

double Roofline::probe_ms(int64_t elements, int rounds, double seconds) const {
    const Problem problem = Problem::parse(fmt::format("probe elements={} rounds={}", elements, rounds));
    std::vector inputs = {reference::HostTensor(DataType::f32, {elements})};
    std::fill_n(static_cast<float*>(inputs[0].view().data), elements, 1.0F);
    return time_runs({Plan(context_, probe_operator, problem, probe_implementations()), inputs}, seconds)
        .device_ms;
}

}  // namespace saltern::cli
