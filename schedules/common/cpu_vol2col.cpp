// Both passes walk col in its own order, a few kilobytes at a stretch, since it is far the larger tensor.

#include "schedules/common/cpu.h"
#include "schedules/vol2col.h"

namespace saltern::vol2col {

using namespace Halide;
using namespace schedules;

std::string_view stock_recipe(const detail::TargetInfo& /*target*/) {
    return "rows cache_kb=64";
}

generators::Prefetches schedule(Stages& stages, const Recipe& recipe, const Task& task,
                                const detail::TargetInfo& target) {
    auto& [vars, taps, sums, cases, output] = stages;
    const Var &x = vars[0], &y = vars[1], &z = vars[2], &i = vars[3], &j = vars[4], &k = vars[5],
              &c = vars[6], &n = vars[7];
    const Var yo("yo"), zo("zo"), io("io"), jo("jo"), tasks("task");
    constexpr int ahead = 512;  // Of col. The processor's own prefetches stop at each page's end.
    const int lanes = recipe.type == DataType::f64 ? target.lanes / 2 : target.lanes;

    output.split(y, yo, y, task[0], guard)
        .split(z, zo, z, task[1], guard)
        .split(i, io, i, task[2], guard)
        .split(j, jo, j, task[3], guard);
    output.reorder(x, y, z, i, j, yo, zo, io, jo);
    parallel_over(output, {yo, zo, io, jo, k, c, n}, tasks);
    // Only a row's ends are masked: a masked access that crosses cache lines runs at half the speed of
    // memory.
    output.never_partition(y, z, i, j);
    if (!sums.defined()) {
        output.specialize(output.output_buffer().dim(0).extent() >= 2 * lanes)
            .vectorize(x, lanes, TailStrategy::ShiftInwards);
        output.vectorize(x, lanes, TailStrategy::Predicate).never_partition(x);
        return {{output.name(), ahead}};
    }
    output.vectorize(x, lanes, guard);
    // One tap at a time is added to sums in the level-1 cache. All at once would be more streams than a
    // prefetcher follows.
    one_at_a_time(sums.compute_at(output, i).align_storage(x, lanes).vectorize(x, lanes, round_up),
                  {i, j, k, c, n});
    sums.update()
        .reorder(x, y, z, taps.x, taps.y, taps.z)
        .vectorize(x, lanes, round_up)
        .never_partition_all()
        .partition(x, Partition::Auto);
    for (const Expr& special : cases) {
        specialize_on(output, special);
    }
    return {{"source", ahead}};
}

}  // namespace saltern::vol2col
