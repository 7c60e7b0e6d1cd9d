#include <map>

#include "generators/lowering/passes.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class ShortNames : public IRMutator {
    using IRMutator::visit;

    Stmt visit(const Allocate* room) override {
        if (room->name.starts_with("allocgroup__")) {
            names_[room->name] = unique_name("local_memory");
        }
        return Allocate::make(name_for(room->name), room->type, room->memory_type, room->extents,
                              room->condition, mutate(room->body), room->new_expr, room->free_function,
                              room->padding);
    }

    Stmt visit(const Free* end) override { return Free::make(name_for(end->name)); }

    Expr visit(const Load* load) override {
        return Load::make(load->type, name_for(load->name), mutate(load->index), load->image, load->param,
                          mutate(load->predicate), load->alignment);
    }

    Stmt visit(const Store* store) override {
        return Store::make(name_for(store->name), mutate(store->value), mutate(store->index), store->param,
                           mutate(store->predicate), store->alignment);
    }

    [[nodiscard]] const std::string& name_for(const std::string& name) const {
        const auto found = names_.find(name);
        return found != names_.end() ? found->second : name;
    }

    std::map<std::string, std::string> names_;
};

}  // namespace

void shorten_local_names(Pipeline& pipeline) {
    add_pass<ShortNames>(pipeline);
}

}  // namespace saltern::generators
