#include "generators/lowering/turned_lanes.h"

#include "generators/lowering/passes.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char* turn_marker = "saltern_turned_lanes";

class LaneShuffler : public IRMutator {
protected:
    using IRMutator::visit;

    Expr visit(const Call* call) override {
        if (call->name != turn_marker) {
            return IRMutator::visit(call);
        }
        const std::optional<int64_t> group = as_const_int(call->args[1]);
        const std::optional<int64_t> turn = as_const_int(call->args[2]);
        if (!group || !turn || call->type.lanes() % *group != 0) {
            detail::refuse("a narrow group's lanes must be vectorised, and its turns unrolled");
        }
        std::vector<int> lanes(call->type.lanes());
        for (int lane = 0; lane < call->type.lanes(); ++lane) {
            lanes[lane] = static_cast<int>(lane - lane % *group + (lane + *turn) % *group);
        }
        return Shuffle::make({mutate(call->args[0])}, lanes);
    }
};

}  // namespace

Expr turned_lanes(const Expr& value, int group, const Expr& turn) {
    return group == 1 ? value : Call::make(value.type(), turn_marker, {value, group, turn}, Call::PureExtern);
}

void add_lane_shuffles(Pipeline& pipeline) {
    add_pass<LaneShuffler>(pipeline);
}

}  // namespace saltern::generators
