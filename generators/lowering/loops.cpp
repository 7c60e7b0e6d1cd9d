#include "generators/lowering/loops.h"

namespace saltern::generators {

using namespace Halide;

Var fuse_loops(Stage stage, const std::vector<Var>& loops, const Var& fused) {
    // Bounds inference can follow the remainders that undo a fusion if each has a name. A guarded split gives
    // it one, and a factor that is not plainly 1 keeps the guard from being dropped.
    const Expr one = Internal::promise_clamped(1, 1, 1);
    std::vector<VarOrRVar> order;
    for (const Var& loop : loops) {
        const Var once(loop.name() + "_once");
        stage.split(loop, loop, once, one, TailStrategy::GuardWithIf);
        order.insert(order.begin(), once);
        order.emplace_back(loop);
    }
    stage.reorder(order).rename(loops.front(), fused);
    for (auto loop = loops.begin() + 1; loop != loops.end(); ++loop) {
        stage.fuse(fused, *loop, fused);
    }
    return order.front().var;
}

Stage scatter_of(Func target) {
    for (Internal::Dim& loop : target.function().update(0).schedule().dims()) {
        loop.dim_type = loop.is_rvar() ? Internal::DimType::PureRVar : loop.dim_type;
    }
    return target.update();
}

}  // namespace saltern::generators
