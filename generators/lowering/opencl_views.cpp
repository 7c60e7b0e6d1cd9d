#include <set>
#include <utility>

#include "generators/lowering/passes.h"
#include "generators/lowering/reindexer.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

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

}  // namespace

void index_opencl_views(Pipeline& pipeline) {
    add_pass<PlacedTensors>(pipeline);
}

}  // namespace saltern::generators
