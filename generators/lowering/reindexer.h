#pragma once

#include <Halide.h>

namespace saltern::generators {

/// Gives each load's and store's index to `reindex`.
class Reindexer : public Halide::Internal::IRMutator {
protected:
    using IRMutator::visit;

    virtual Halide::Expr reindex(const std::string& name, const Halide::Parameter& tensor,
                                 const Halide::Expr& index) = 0;

    Halide::Expr visit(const Halide::Internal::Load* load) override {
        const Halide::Expr index = reindex(load->name, load->param, mutate(load->index));
        return Halide::Internal::Load::make(load->type, load->name, index, load->image, load->param,
                                            mutate(load->predicate), {});
    }

    Halide::Internal::Stmt visit(const Halide::Internal::Store* store) override {
        const Halide::Expr index = reindex(store->name, store->param, mutate(store->index));
        return Halide::Internal::Store::make(store->name, mutate(store->value), index, store->param,
                                             mutate(store->predicate), {});
    }
};

}  // namespace saltern::generators
