#include "schedules/probe.h"
#include "schedules/gpu/work_group.h"

namespace saltern::probe {

void schedule(Stages& stages, const detail::TargetInfo& target) {
    auto& [x, rounds, chain, output] = stages;
    constexpr int chains = 8;  // Each thread runs this many independent chains, to hide the latency.
    const int threads = 4 * target.lanes;
    const Halide::Var block("block"), thread("thread"), xi("xi");
    const Halide::RVar outer("outer"), inner("inner");
    output.split(x, block, x, chains * threads).split(x, xi, thread, threads).reorder(xi, thread);
    output.unroll(xi).gpu_threads(thread).gpu_blocks(block);

    chain.compute_at(output, block).store_in(Halide::MemoryType::Register);
    chain.split(x, xi, thread, threads).reorder(xi, thread).unroll(xi).gpu_threads(thread);
    chain.update().split(x, xi, thread, threads).split(rounds.x, outer, inner, 8, schedules::guard);
    chain.update().reorder(xi, inner, outer, thread).unroll(xi).unroll(inner).gpu_threads(thread);
}

}  // namespace saltern::probe
