#include "schedules/repack.h"
#include "schedules/gpu/work_group.h"

namespace saltern::repack {

using namespace Halide;
using namespace schedules;

generators::Prefetches schedule(Stages& stages, const OutputImageParam& source,
                                const detail::TargetInfo& target) {
    auto& [x, y, z, w, loaded, output] = stages;
    const int side = target.lanes;
    const WorkGroup group{side, target.warps};
    const Var xi("xi"), yi("yi"), level("level");

    // A square is read along y into local memory, and written along x. Its rows have an odd length, which
    // avoids bank conflicts in both directions.
    const Expr transposing = abs(source.dim(1).stride()) < abs(source.dim(0).stride()) &&
                             output.output_buffer().dim(1).extent() > 1;
    Stage squares = output.specialize(transposing);
    squares.split(x, x, group.x, side, guard)
        .split(y, y, yi, side, guard)
        .split(yi, yi, group.y, group.height, guard);
    group.spread(squares, {yi}, {x, y, z, w});
    group.launch_over(squares, {x, y, z, w});
    squares.rename(group.block, level);

    Stage reading = loaded.compute_at(output, level).specialize(transposing);
    bound_to_one(loaded.bound_storage(x, side + 1).bound_storage(y, side), {z, w});
    reading.split(y, y, group.x, side, guard).split(x, xi, group.y, group.height, guard);
    group.spread(reading, {xi});

    output.split(x, x, xi, side * group.height, guard)
        .split(xi, group.y, xi, side, guard)
        .split(xi, group.x, level, 1, guard);
    group.spread(output, {level}, {x, y, z, w});
    group.launch_over(output, {x, y, z, w});
    return {};
}

}  // namespace saltern::repack
