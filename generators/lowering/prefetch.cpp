#include "generators/lowering/prefetch.h"

#include <algorithm>
#include <map>

#include "generators/lowering/passes.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

/// The first elements of a tensor's dense vector loads.
class Accesses : public IRVisitor {
public:
    explicit Accesses(std::string tensor) : tensor_(std::move(tensor)) {}

    void note(const std::string& name, const Type& type, const Expr& index) {
        if (const auto* ramp = index.as<Ramp>(); ramp != nullptr && name == tensor_) {
            found_.emplace_back(type.element_of(), ramp->base);
        }
    }

    [[nodiscard]] const auto& found() const { return found_; }

protected:
    using IRVisitor::visit;

    void visit(const Load* load) override { note(load->name, load->type, load->index); }

private:
    std::string tensor_;
    std::vector<std::pair<Type, Expr>> found_;
};

/// Calls LLVM's own intrinsic, which every module declares.
Stmt prefetch(const std::string& tensor, const Expr& bytes) {
    constexpr int to_read = 0, keep_in_all_levels = 3, data_cache = 1;
    const Expr address = reinterpret(UInt(64), Variable::make(Handle(), tensor)) + cast<uint64_t>(bytes);
    return Evaluate::make(
        Call::make(Int(32), "llvm.prefetch.p0",
                   {reinterpret(Handle(), address), to_read, keep_in_all_levels, data_cache}, Call::Extern));
}

using Loops = std::map<std::string, Expr>;

/// Gives each loop's variable its full name. Halide has removed any loop of one iteration, so its index is
/// zero.
class InLoops : public IRMutator {
public:
    explicit InLoops(const Loops& loops) : loops_(loops) {}

protected:
    using IRMutator::visit;

    Expr visit(const Variable* variable) override {
        const auto loop = loops_.find(variable->name);
        return variable->param.defined() ? variable : loop != loops_.end() ? loop->second : Expr(0);
    }

private:
    const Loops& loops_;
};

class Prefetcher : public IRMutator {
public:
    explicit Prefetcher(Prefetch wanted) : wanted_(std::move(wanted)) {}

protected:
    using IRMutator::visit;

    Stmt visit(const For* loop) override {
        const ScopedValue<std::vector<Expr>> fresh(done_, {});
        const ScopedValue<Loops> enclosing(loops_);
        loops_[loop->name.substr(loop->name.rfind('.') + 1)] = Variable::make(Int(32), loop->name);
        return IRMutator::visit(loop);
    }

    Stmt visit(const LetStmt* let) override {
        const std::vector<Stmt> before = prefetches(accesses_in(let->value));
        return Block::make(appended(before, IRMutator::visit(let)));
    }

    Stmt visit(const Store* store) override {
        Accesses accesses = accesses_in(store->value);
        accesses.note(store->name, store->value.type(), substitute_in_all_lets(store->index));
        return Block::make(appended(prefetches(accesses), store));
    }

private:
    static std::vector<Stmt> appended(std::vector<Stmt> statements, const Stmt& last) {
        statements.push_back(last);
        return statements;
    }

    [[nodiscard]] Accesses accesses_in(const Expr& value) const {
        Accesses accesses(wanted_.tensor);
        substitute_in_all_lets(value).accept(&accesses);
        return accesses;
    }

    std::vector<Stmt> prefetches(const Accesses& accesses) {
        std::vector<Stmt> statements;
        for (const auto& access : accesses.found()) {
            if (std::ranges::none_of(done_, [&](const Expr& done) {
                    return wanted_.first_only || equal(done, access.second);
                })) {
                done_.push_back(access.second);
                const Expr ahead = cast<int64_t>(access.second) + InLoops(loops_).mutate(wanted_.distance);
                statements.push_back(prefetch(wanted_.tensor, ahead * access.first.bytes()));
            }
        }
        return statements;
    }

    Prefetch wanted_;
    Loops loops_;
    std::vector<Expr> done_;
};

}  // namespace

void add_prefetches(Pipeline& pipeline, const Prefetches& prefetches) {
    for (const Prefetch& wanted : prefetches) {
        add_pass<Prefetcher>(pipeline, wanted);
    }
}

}  // namespace saltern::generators
