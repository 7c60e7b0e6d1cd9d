#include <set>
#include <utility>

#include "generators/lowering/passes.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class FewerBarriers : public IRMutator {
    using IRMutator::visit;

    Stmt visit(const AssertStmt* check) override { return in_kernel_ ? Evaluate::make(0) : Stmt(check); }

    Expr visit(const Call* call) override {
        if (!call->is_intrinsic(Call::gpu_thread_barrier)) {
            return IRMutator::visit(call);
        }
        const Expr fences = simplify(call->args[0] | CodeGen_GPU_Dev::MemoryFenceType::Shared);
        return std::exchange(pending_, false) ? Call::make(call->type, call->name, {fences}, call->call_type)
                                              : 0;
    }

    Stmt visit(const Allocate* allocation) override {
        if (allocation->memory_type == MemoryType::GPUShared ||
            (allocation->memory_type == MemoryType::Heap && !in_kernel_)) {
            shared_.insert(allocation->name);
        }
        return IRMutator::visit(allocation);
    }

    Expr visit(const Load* load) override {
        pending_ |= shared_.contains(load->name);
        return IRMutator::visit(load);
    }

    Stmt visit(const Store* store) override {
        pending_ |= shared_.contains(store->name);
        return IRMutator::visit(store);
    }

    Stmt visit(const IfThenElse* branch) override {
        const bool before = pending_;
        const Stmt taken = mutate(branch->then_case);
        const bool after_taken = std::exchange(pending_, before);
        const Stmt other = mutate(branch->else_case);
        pending_ |= after_taken;
        return IfThenElse::make(branch->condition, taken, other);
    }

    Stmt visit(const For* loop) override {
        const ScopedValue<bool> inside(in_kernel_, in_kernel_ || is_gpu(loop->for_type));
        if (is_gpu(loop->for_type)) {
            pending_ = false;
            return IRMutator::visit(loop);
        }
        const bool before = pending_;
        Stmt result = IRMutator::visit(loop);
        if (pending_ && !before) {
            result = IRMutator::visit(loop);  // An iteration inherits the last one's accesses.
        }
        pending_ |= before;
        return result;
    }

    bool in_kernel_ = false;
    bool pending_ = false;  // Whether local memory was accessed since the last barrier.
    std::set<std::string> shared_;
};

}  // namespace

void drop_needless_barriers(Pipeline& pipeline) {
    add_pass<FewerBarriers>(pipeline);
}

}  // namespace saltern::generators
