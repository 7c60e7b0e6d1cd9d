#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/cli/commands.h"
#include "apps/cli/rehearsal.h"
#include "apps/cli/text_table.h"
#include "reference/trial.h"

namespace saltern::cli {
namespace {

struct Figures {
    Timing timing;
    double gflops;
    double gbps;
    double copy_gbps;
    double share_of_peak;
    double share_of_copy;

    [[nodiscard]] double roofline() const { return std::max(share_of_peak, share_of_copy); }
};

void verify(const Plan& plan, const reference::Trial& trial, reference::Binding& binding) {
    binding.run();
    if (const std::string fault = trial.judge(binding.outputs()).fault; !fault.empty()) {
        throw std::runtime_error(fmt::format("{} is wrong on '{}': {}", plan.implementation().name,
                                             plan.signature().problem.text(), fault));
    }
}

/// Verifies the plan's result, and times it alone unless its time in a sequence is given.
Figures measure(const Plan& plan, const Roofline& roofline, const BenchOptions& options,
                const Timing* in_sequence) {
    const Signature& signature = plan.signature();
    const reference::Trial trial(signature, reference::random_inputs(signature), verified_elements);
    reference::Binding binding(plan, trial.inputs());
    verify(plan, trial, binding);
    const Timing timing = in_sequence != nullptr ? *in_sequence
                          : options.cold         ? Rehearsal({&plan, 1}, true).time(options.seconds).whole
                                                 : time_runs(binding, options.seconds);
    const double gflops = 1e-6 * signature.flops / timing.min_ms;
    const double gbps = 1e-6 * signature.bytes / timing.min_ms;
    const double copy_gbps =
        roofline.copy_gbps(signature.bytes, std::min(options.seconds, in_sequence != nullptr ? 0.02 : 0.2));
    return {timing, gflops, gbps, copy_gbps, gflops / roofline.peak_gflops(), gbps / copy_gbps};
}

}  // namespace

int bench(const Request& request, const BenchOptions& options) {
    const Context context(request.context);
    const std::vector<Workload> workloads = request.workloads();
    std::vector<Plan> plans;
    plans.reserve(workloads.size());
    for (const Workload& workload : workloads) {
        plans.push_back(request.plan(context, workload.problem));
    }

    const Roofline roofline(context);
    std::optional<Rehearsal::Timings> sequence;
    if (options.sequence) {
        sequence = Rehearsal(plans, options.cold).time(options.seconds);
    }
    TextTable table({"problem", "implementation", "method", ">min ms", ">median ms", ">GFLOP/s", ">GB/s",
                     ">roofline", "bound by"});
    Progress progress(workloads.size());
    for (size_t i = 0; i < plans.size(); ++i) {
        const auto& [name, problem] = workloads[i];
        const std::string label = name.empty() ? problem.text() : name;
        const std::string implementation(plans[i].implementation().name);
        progress.next(label);
        const Figures figures =
            measure(plans[i], roofline, options, sequence ? &sequence->layers[i] : nullptr);
        table.add({label, implementation, plans[i].method(), fmt::format("{:.3f}", figures.timing.min_ms),
                   fmt::format("{:.3f}", figures.timing.median_ms), fmt::format("{:.1f}", figures.gflops),
                   fmt::format("{:.1f}", figures.gbps), fmt::format("{:.0f}%", 100 * figures.roofline()),
                   figures.share_of_peak >= figures.share_of_copy ? "arithmetic" : "memory"});
        if (options.json) {
            nlohmann::ordered_json line = {{"name", name},
                                           {"problem", problem.text()},
                                           {"implementation", implementation},
                                           {"method", plans[i].method()},
                                           {"threads", context.threads()},
                                           {"min_ms", figures.timing.min_ms},
                                           {"median_ms", figures.timing.median_ms},
                                           {"device", context.device_name()},
                                           {"device_ms", figures.timing.device_ms},
                                           {"gflops", figures.gflops},
                                           {"gbps", figures.gbps},
                                           {"peak_gflops", roofline.peak_gflops()},
                                           {"copy_gbps", figures.copy_gbps},
                                           {"roofline", figures.roofline()},
                                           {"scratch_bytes", plans[i].scratch_bytes()}};
            if (sequence) {
                line["sequence_min_ms"] = sequence->whole.min_ms;
                line["sequence_median_ms"] = sequence->whole.median_ms;
            }
            Progress::clear();
            std::cout << line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n'
                      << std::flush;
        }
    }
    if (!options.json) {
        table.print();
        if (sequence) {
            std::cout << fmt::format("\nThe whole sequence: {:.3f} ms at least, {:.3f} ms in the median.",
                                     sequence->whole.min_ms, sequence->whole.median_ms);
        }
        const std::string threads =
            fmt::format("{} thread{}", context.threads(), context.threads() == 1 ? "" : "s");
        std::cout << fmt::format("\nMeasured peak on {}: {:.0f} GFLOP/s.\n",
                                 context.backend() == Backend::cpu ? threads : context.device_name(),
                                 roofline.peak_gflops());
    }
    return exit_done;
}

}  // namespace saltern::cli
