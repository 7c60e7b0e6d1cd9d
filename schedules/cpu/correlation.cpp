#include "schedules/cpu/correlation.h"

#include "schedules/cpu/directives.h"

namespace saltern::correlation {

Func pack_rows(Func packed, const Expr& width, const Tiling& tiling) {
    using namespace schedules;
    const std::vector<Var> vars = packed.args();
    const Var &x = vars[0], &y = vars[1], &c = vars[2];
    packed.reorder_storage(x, c, y).bound_storage(x, odd_lines(width));
    packed.reorder(x, c, y).vectorize(x, tiling.target.lanes, round_up).never_partition(c, y);
    // With these pitches a vector is one load or two, and with any other a gather.
    specialize_on(packed, tiling.shape.x.pitch == 1);
    specialize_on(packed, tiling.shape.x.pitch == 2);
    return packed;
}

/// The method is for GPUs, so this is never compiled.
void quads::schedule(Stages& /*stages*/) {}

}  // namespace saltern::correlation
