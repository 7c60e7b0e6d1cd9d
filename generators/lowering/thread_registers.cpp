#include <map>

#include "generators/lowering/passes.h"
#include "generators/lowering/reindexer.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class ThreadRegisters : public Reindexer {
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

}  // namespace

void keep_each_threads_own_registers(Pipeline& pipeline) {
    add_pass<ThreadRegisters>(pipeline);
}

}  // namespace saltern::generators
