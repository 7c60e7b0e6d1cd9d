#include "schedules/correlation.h"
#include "schedules/gpu/work_group.h"

namespace saltern::correlation::quads {
namespace {

using namespace Halide;
using namespace schedules;

/// The sums go through local memory, and then each thread activates and stores a few costs at a time.
void exchange_and_store(Stages& stages, const LoopLevel& group) {
    const auto& [e, d, thread] = std::tie(stages.e, stages.d, stages.thread);
    const int threads = stages.shape.threads;
    Func exchanged = stages.sums.in().compute_at(group).store_in(MemoryType::GPUShared);
    bound_to(exchanged.reorder_storage(e, thread, d).bound_storage(thread, threads + 1),
             {quad, stages.depth, threads});
    exchanged.unroll(e).unroll(d).gpu_threads(thread);

    Func& result = stages.result;
    bound_to(result.compute_at(stages.output, stages.stored.y).unroll(e),
             {stages.shape.width * stages.shape.height / warp});
    for (int update = 0; update < result.num_update_definitions(); ++update) {
        result.update(update).reorder(e, result.rvars(update)[0]).unroll(e);
    }
}

}  // namespace

void schedule(Stages& stages) {
    auto& [shape, depth, e, d, thread, block, entry, slice, turn, entries, operands, fetches, terms, sums,
           place_count, places, result, stored, output] = stages;
    Stage storing = scatter_from_threads(output, stored.z, stored.w).unroll(stored.x);
    const LoopLevel group(output, stored.w);
    const RVar ahead = fetching_ahead();

    in_group_registers(sums.unroll(e).unroll(d).gpu_threads(thread), group, {quad, depth, shape.threads});
    sums.update().reorder(e, d, terms.x, thread, terms.y).unroll(e).unroll(d).gpu_threads(thread);
    sums.update().split(terms.y, ahead, RVar("once"), 1).never_partition_all();

    bound_to(operands.compute_at(sums, ahead).store_in(MemoryType::GPUShared), {entries});
    scatter_of(operands).unroll(fetches.x).gpu_threads(fetches.y).never_partition_all();

    if (result.defined()) {
        in_group_registers(places.unroll(entry).gpu_threads(thread), group, {place_count, shape.threads});
        sums.update().unroll(terms.x, 2);
        exchange_and_store(stages, group);
    } else {
        sums.update().unroll(terms.x);  // Neighbouring displacements share most of their loads.
        storing.unroll(stored.y);
    }
}

}  // namespace saltern::correlation::quads
