#include "schedules/cpu/vol2col.h"

#include "schedules/cpu/directives.h"
#include "schedules/vol2col.h"

namespace saltern::vol2col {

using namespace Halide;
using namespace schedules;

void schedule_for_cpu(Stages& stages, const Variant& variant, const Task<Expr>& task,
                      const detail::TargetInfo& target) {
    auto& [vars, taps, sums, cases, output] = stages;
    const Var &x = vars[0], &y = vars[1], &z = vars[2], &i = vars[3], &j = vars[4], &k = vars[5],
              &c = vars[6], &n = vars[7];
    const Var yo("yo"), zo("zo"), io("io"), jo("jo"), tasks("task");
    const int lanes = variant.type == DataType::f64 ? target.lanes / 2 : target.lanes;

    output.split(y, yo, y, max(task.y, 1), guard)
        .split(z, zo, z, max(task.z, 1), guard)
        .split(i, io, i, max(task.i, 1), guard)
        .split(j, jo, j, max(task.j, 1), guard);
    output.reorder(x, y, z, i, j, yo, zo, io, jo);
    parallel_over(output, {yo, zo, io, jo, k, c, n}, tasks);
    // Only a row's ends are masked, since a masked access across cache lines runs at half of memory's speed.
    output.never_partition(y, z, i, j);
    if (!sums.defined()) {
        output.specialize(output.output_buffer().dim(0).extent() >= 2 * lanes)
            .vectorize(x, lanes, TailStrategy::ShiftInwards);
        output.vectorize(x, lanes, TailStrategy::Predicate).never_partition(x);
        return;
    }
    output.vectorize(x, lanes, guard);
    // The taps are added one at a time to sums in the level-1 cache. Reading all taps at once would make more
    // streams than a prefetcher follows.
    bound_to_one(sums.compute_at(output, i).align_storage(x, lanes).vectorize(x, lanes, round_up),
                 {i, j, k, c, n});
    sums.update()
        .reorder(x, y, z, taps.x, taps.y, taps.z)
        .vectorize(x, lanes, round_up)
        .never_partition_all()
        .partition(x, Partition::Auto);
    for (const Expr& special : cases) {
        specialize_on(output, special);
    }
}

/// The kernel is for GPUs, so this is never compiled.
void schedule(PlanesStages& /*stages*/) {}

}  // namespace saltern::vol2col
