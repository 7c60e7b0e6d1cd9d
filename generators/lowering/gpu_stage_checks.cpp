#include <algorithm>

#include "generators/lowering/passes.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class BoundedStages : public IRMutator {
public:
    BoundedStages(bool hand_written, bool has_root_stage)
        : hand_written_(hand_written), has_root_stage_(has_root_stage) {}

private:
    using IRMutator::visit;

    Expr visit(const Call* call) override {
        if (call->name == "halide_copy_to_host" || call->name == "halide_device_and_host_malloc") {
            detail::refuse(
                "the schedule computes a stage on the host, which cannot reach a device's tensors");
        }
        if (hand_written_ && !has_root_stage_ && call->name == "halide_device_malloc") {
            detail::refuse("a GPU schedule must bound the extents of ", call->args[0],
                           ", or compute it at root");
        }
        return IRMutator::visit(call);
    }

    Stmt visit(const Allocate* allocation) override {
        if (hand_written_ && allocation->name.ends_with(".shared_size")) {
            detail::refuse("a GPU schedule must bound the extents behind ", allocation->name);
        }
        return IRMutator::visit(allocation);
    }

    Stmt visit(const For* loop) override {
        const ScopedValue<bool> inside(in_kernel_, in_kernel_ || is_gpu(loop->for_type));
        return IRMutator::visit(loop);
    }

    Stmt visit(const AssertStmt* check) override {
        const auto* failure = check->message.as<Call>();
        if (!hand_written_ && in_kernel_ && failure != nullptr &&
            failure->name == "halide_error_explicit_bounds_too_small") {
            detail::refuse("the schedule bounds the stage ", failure->args[1],
                           " by an extent that may not hold for every size");
        }
        return check;
    }

    bool in_kernel_ = false;
    bool hand_written_;
    bool has_root_stage_;
};

}  // namespace

void refuse_unbounded_gpu_stages(Pipeline& pipeline, bool hand_written) {
    const Function output = pipeline.outputs().front().function();
    const bool has_root_stage = std::ranges::any_of(find_transitive_calls(output), [&](const auto& stage) {
        LoopLevel level;
        level.set(stage.second.schedule().compute_level());
        return !stage.second.same_as(output) && level.lock().is_root();
    });
    add_pass<BoundedStages>(pipeline, hand_written, has_root_stage);
}

}  // namespace saltern::generators
