#pragma once

// How an LRN kernel is made, and from that, which problems it takes.

#include <vector>

#include "runtime/lrn/spec.h"
#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"

namespace saltern::lrn {

/// The kernel axes that a window may lie along. Each costs a loop, and along x, unaligned loads.
enum class Along { any, x, y };

/// Written as `tiled along=x block=16 dtype=bf16 tile_y=4`, or with `direct` for an autoscheduler.
struct Recipe {
    bool direct = false;
    Along along = Along::any;
    int block = 0;                  ///< The channels in a block, for windows that cross those.
    DataType type = DataType::f32;  ///< An f32 kernel takes the others through copies.

    int tile_y = 1;     ///< The rows of a CPU's register tile, which is a vector wide.
    int cache_kb = 16;  ///< Of each stage in a CPU's task.
    int group_y = 1;    ///< The rows of a GPU's work-group.

    [[nodiscard]] bool has_window(int axis) const { return along == Along::any || axis == (along == Along::x ? 0 : 1); }
};

Recipe parse_recipe(std::string_view text);

/// A vector lies within one block of channels.
inline int vector_lanes(const Recipe& recipe, const detail::TargetInfo& target) {
    return recipe.block != 0 ? std::min(recipe.block, target.lanes) : target.lanes;
}

/// The knobs that matter on that back end, with their ranges.
std::vector<detail::IntegerKey> knobs_of(Backend backend);

/// Says in a line which problems the recipe takes.
std::string describe(const Recipe& recipe);

/// Why the recipe declines the problem, or nothing.
std::string objection(const Recipe& recipe, const Spec& spec);

/// Whether a kernel with the one's window and power as constants takes the other.
bool same_class(const Spec& example, const Spec& wanted);

}  // namespace saltern::lrn
