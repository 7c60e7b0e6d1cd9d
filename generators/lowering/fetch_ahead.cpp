#include <set>

#include "generators/lowering/loops.h"
#include "generators/lowering/passes.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr std::string_view marker = "slice_fetched_ahead";

[[noreturn]] void refuse_because(const std::string& fault) {
    detail::refuse(
        "a slice that is fetched ahead must be copied as f32 into local memory, by unrolled loops, but ",
        fault);
}

/// Rewrites the stores with which an iteration stages its slice, which are those before its first barrier.
/// Each has a register.
class SliceStaging : public IRMutator {
public:
    /// Returns just the staging, with the values going into the registers.
    static Stmt fetching(const For& loop, const Expr& slice) {
        return LetStmt::make(loop.name, slice, SliceStaging(loop, {}).mutate(loop.body));
    }

    /// `next_fetch` goes after the barrier, and the values come from the registers.
    SliceStaging(const For& loop, Stmt next_fetch)
        : registers(loop.name + ".fetched"), next_fetch_(std::move(next_fetch)) {}

    using IRMutator::mutate;

    Stmt mutate(const Stmt& statement) override {
        if (!past_barrier_ || !statement.defined()) {
            return IRMutator::mutate(statement);
        }
        return next_fetch_.defined() ? statement : Evaluate::make(0);
    }

    [[nodiscard]] bool found_barrier() const { return past_barrier_; }

    const std::string registers;
    int count = 0;

private:
    using IRMutator::visit;

    Stmt visit(const Evaluate* statement) override {
        if (Call::as_intrinsic(statement->value, {Call::gpu_thread_barrier}) == nullptr) {
            return statement;
        }
        past_barrier_ = true;
        return next_fetch_.defined() ? Block::make(statement, next_fetch_) : Evaluate::make(0);
    }

    Expr visit(const Load* load) override {
        if (staged_.contains(load->name) && load->type == Float(32)) {
            refuse_because(detail::concat("it reads ", load->name, ", which it also writes"));
        }
        return IRMutator::visit(load);
    }

    Stmt visit(const Store* store) override {
        mutate(store->value);
        staged_.insert(store->name);
        if (store->value.type() != Float(32)) {
            refuse_because(detail::concat("it stores ", store->value.type(), " in ", store->name));
        }
        if (!next_fetch_.defined()) {
            return Store::make(registers, store->value, count++, {}, const_true(), {});
        }
        const Expr fetched = Load::make(Float(32), registers, count++, {}, {}, const_true(), {});
        return Store::make(store->name, fetched, store->index, store->param, store->predicate,
                           store->alignment);
    }

    Stmt visit(const For* loop) override { refuse_because("it has the loop " + loop->name); }

    Stmt next_fetch_;
    bool past_barrier_ = false;
    std::set<std::string> staged_;
};

class FetchAhead : public IRMutator {
    using IRMutator::visit;

    Stmt visit(const For* loop) override {
        if (!loop->name.ends_with(marker)) {
            return IRMutator::visit(loop);
        }
        const auto fetch_of = [&](const Expr& slice) {
            return IfThenElse::make(slice < loop->min + loop->extent, SliceStaging::fetching(*loop, slice));
        };
        SliceStaging staging(*loop, fetch_of(Variable::make(Int(32), loop->name) + 1));
        const Stmt slices = For::make(loop->name, loop->min, loop->extent, loop->for_type,
                                      loop->partition_policy, loop->device_api, staging.mutate(loop->body));
        if (!staging.found_barrier()) {
            refuse_because("no barrier follows the copy");
        }
        return Allocate::make(staging.registers, Float(32), MemoryType::Register, {staging.count},
                              const_true(),
                              Block::make({fetch_of(loop->min), slices, Free::make(staging.registers)}));
    }
};

}  // namespace

RVar fetching_ahead() {
    return RVar(std::string(marker));
}

void fetch_slices_ahead(Pipeline& pipeline) {
    add_pass<FetchAhead>(pipeline);
}

}  // namespace saltern::generators
