#include <utility>

#include "generators/lowering/passes.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr int most_blocks = 65535;

class TallGrids : public IRMutator {
    using IRMutator::visit;

    Stmt visit(const For* loop) override {
        if (loop->for_type != ForType::GPUBlock) {
            return IRMutator::visit(loop);
        }
        const ScopedValue<bool> inside(in_grid_, true);
        Stmt body = mutate(loop->body);
        Expr extent = loop->extent;
        if (!loop->name.ends_with(gpu_block_name(0)) && !can_prove(extent <= most_blocks)) {
            const std::string part = unique_name("grid_part");
            const Expr first = Variable::make(Int(32), part) * most_blocks;
            parts_.emplace_back(part, (extent - 1) / most_blocks + 1);
            body = substitute(loop->name, first + Variable::make(Int(32), loop->name), body);
            extent = min(extent - first, most_blocks);
        }
        Stmt grid = For::make(loop->name, loop->min, extent, loop->for_type, loop->partition_policy,
                              loop->device_api, body);
        if (!inside.old_value) {
            for (const auto& [part, count] : std::exchange(parts_, {})) {
                grid = For::make(part, 0, count, ForType::Serial, Partition::Never, DeviceAPI::None, grid);
            }
        }
        return grid;
    }

    bool in_grid_ = false;
    std::vector<std::pair<std::string, Expr>>
        parts_;  // The host's loops around this grid, and their extents.
};

}  // namespace

void split_tall_grids(Pipeline& pipeline) {
    add_pass<TallGrids>(pipeline);
}

}  // namespace saltern::generators
