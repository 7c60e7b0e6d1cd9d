#include "generators/common/gpu_lowering.h"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

/// Gives each load's and store's index to `reindex`.
class Reindexer : public IRMutator {
protected:
    using IRMutator::visit;

    virtual Expr reindex(const std::string& name, const Parameter& tensor, const Expr& index) = 0;

    Expr visit(const Load* load) override {
        const Expr index = reindex(load->name, load->param, mutate(load->index));
        return Load::make(load->type, load->name, index, load->image, load->param, mutate(load->predicate),
                          {});
    }

    Stmt visit(const Store* store) override {
        const Expr index = reindex(store->name, store->param, mutate(store->index));
        return Store::make(store->name, mutate(store->value), index, store->param, mutate(store->predicate),
                           {});
    }
};

/// Sums must stay in registers while a work-group stages one slice of its inputs after another. So they are
/// computed at the group's level and stored in MemoryType::Register, and each thread touches only its own.
/// But Halide gives every thread room for the whole group's. This keeps just the thread's.
class OwnRegisters : public Reindexer {
    using Reindexer::visit;

    Stmt visit(const Allocate* allocation) override {
        if (allocation->memory_type != MemoryType::Register) {
            return IRMutator::visit(allocation);
        }
        const Slots& slots = allocations_[allocation->name] = {};
        const Stmt body = mutate(allocation->body);
        return Allocate::make(allocation->name, allocation->type, MemoryType::Register,
                              {static_cast<int>(slots.numbers.size())}, allocation->condition, body);
    }

    Expr reindex(const std::string& name, const Parameter& /*tensor*/, const Expr& index) override {
        const auto found = allocations_.find(name);
        if (found == allocations_.end()) {
            return index;
        }
        // Every access must be the same function of the thread, plus a constant.
        auto& [first, numbers] = found->second;
        const Expr whole = expanded(index);
        first = first.defined() ? first : whole;
        const std::optional<int64_t> offset = as_const_int(simplify(whole - first));
        if (!offset) {
            detail::refuse("threads share the registers ", name, ": ", simplify(first), " and ",
                           simplify(whole));
        }
        return numbers.emplace(*offset, numbers.size()).first->second;
    }

    Stmt visit(const LetStmt* let) override {
        values_[let->name] = let->value;
        return IRMutator::visit(let);
    }

    Expr visit(const Let* let) override {
        values_[let->name] = let->value;
        return IRMutator::visit(let);
    }

    [[nodiscard]] Expr expanded(Expr index) const {
        for (Expr before; !before.same_as(index);) {
            before = index;
            index = substitute(values_, index);
        }
        return lower_intrinsics(index);
    }

    struct Slots {
        Expr first;
        std::map<int64_t, int> numbers;
    };
    std::map<std::string, Slots> allocations_;
    std::map<std::string, Expr> values_;
};

/// Halide checks a schedule's bounds in every thread, where a failure cannot be reported, and puts a barrier
/// after each check. This drops the checks, and every barrier that has no local memory access before it.
/// It also fences the barriers that only keep reads from later writes, as OpenCL's rules ask.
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

/// A view may start anywhere in its cl_mem, and run backwards from there. So each index goes through the
/// macro saltern_index(index, first, size), which runtime/device/opencl_kernels.cpp defines, with or without
/// a check.
class PlacedTensors : public Reindexer {
    using Reindexer::visit;

    Expr reindex(const std::string& name, const Parameter& tensor, const Expr& index) override {
        if (!tensor.defined()) {
            return index;
        }
        tensors_.insert(name);
        const auto place = [&](const Expr& element) {
            const auto field = [&](const char* suffix) { return Variable::make(Int(64), name + suffix); };
            return Call::make(Int(64), "saltern_index", {element, field(".first"), field(".size")},
                              Call::PureExtern);
        };
        const int lanes = index.type().lanes();
        // A vector's lanes are not checked.
        return lanes == 1 ? place(index) : cast(Int(64, lanes), index) + Broadcast::make(place(0), lanes);
    }

    Stmt visit(const For* loop) override {
        const ScopedValue<bool> inside(in_kernel_, in_kernel_ || is_gpu(loop->for_type));
        Stmt result = IRMutator::visit(loop);
        if (in_kernel_ && !inside.old_value) {
            for (const std::string& name : std::exchange(tensors_, {})) {
                const Expr buffer = Variable::make(type_of<halide_buffer_t*>(), name + ".buffer");
                for (const std::string field : {"first", "size"}) {
                    result = LetStmt::make(
                        detail::concat(name, ".", field),
                        Call::make(Int(64), "saltern_opencl_" + field, {buffer}, Call::Extern), result);
                }
            }
        }
        return result;
    }

    bool in_kernel_ = false;
    std::set<std::string> tensors_;
};

/// When a stage's size is not plainly bounded, Halide quietly puts it in device memory, or has
/// the host visit every block to find the largest.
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

    bool hand_written_;
    bool has_root_stage_;
};

}  // namespace

void name_device_code(Module& module) {
    for (Buffer<> code : module.buffers()) {
        const std::string before = code.name();
        code.set_name(module.name() + "_" + before);
        const Expr renamed = Variable::make(type_of<halide_buffer_t*>(), code.name() + ".buffer", code);
        for (LoweredFunc& function : module.functions()) {
            function.body = substitute(before + ".buffer", renamed, function.body);
        }
    }
}

void add_gpu_lowering(Pipeline pipeline, const Target& target, bool hand_written) {
    const Function output = pipeline.outputs().front().function();
    const bool has_root_stage = std::ranges::any_of(find_transitive_calls(output), [&](const auto& stage) {
        LoopLevel level;
        level.set(stage.second.schedule().compute_level());
        return !stage.second.same_as(output) && level.lock().is_root();
    });
    // The pipeline owns its passes.
    pipeline.add_custom_lowering_pass(new BoundedStages(hand_written, has_root_stage));
    if (hand_written) {
        pipeline.add_custom_lowering_pass(new OwnRegisters);
    }
    pipeline.add_custom_lowering_pass(new FewerBarriers);
    if (target.has_feature(Target::OpenCL)) {
        pipeline.add_custom_lowering_pass(new PlacedTensors);
    }
}

}  // namespace saltern::generators
