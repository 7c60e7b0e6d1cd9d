#include "generators/lowering/passes.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class WholeVectors : public IRMutator {
protected:
    using IRMutator::visit;

    Stmt visit(const Store* store) override {
        const auto* ramp = store->index.as<Ramp>();
        if (is_const_one(store->predicate) || ramp == nullptr || !is_const_one(ramp->stride)) {
            return store;
        }
        const std::string value = unique_name("value");
        const auto under = [&](const Expr& mask) {
            return Store::make(store->name, Variable::make(store->value.type(), value), store->index,
                               store->param, mask, store->alignment);
        };
        const Expr full = VectorReduce::make(VectorReduce::And, store->predicate, 1);
        return LetStmt::make(value, store->value,
                             IfThenElse::make(full, under(const_true(ramp->lanes)), under(store->predicate)));
    }
};

}  // namespace

void store_whole_vectors_unmasked(Pipeline& pipeline) {
    add_pass<WholeVectors>(pipeline);
}

}  // namespace saltern::generators
