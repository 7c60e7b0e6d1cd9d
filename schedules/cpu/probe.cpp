#include "saltern/probe.h"
#include "schedules/cpu/directives.h"
#include "schedules/probe.h"

namespace saltern::probe {

using namespace schedules;

void schedule(Stages& stages, const detail::TargetInfo& target) {
    auto& [x, rounds, chain, output] = stages;
    const int chains = target.registers * 3 / 4;  // So many independent chains hide every pipe's latency.
    const Halide::Var task("task"), xi("xi");
    output.split(x, task, x, static_cast<int>(probe_granule))
        .split(x, x, xi, chains * target.lanes)
        .parallel(task);
    unroll_tile(output, xi, target.lanes, {});
    unroll_tile(chain.compute_at(output, x), x, target.lanes, {});
    unroll_tile(chain.update().reorder(x, rounds.x), x, target.lanes, {});
}

}  // namespace saltern::probe
