#pragma once

// How an LRN kernel is made, and from that, which problems it takes.

#include <vector>

#include "runtime/lrn/spec.h"
#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"

namespace saltern::lrn {

/// The kernel axes that a window may lie along. Each costs a loop, and along x, unaligned loads.
enum class Along { any, x, y, xy };

enum class Method {
    direct,  ///< For autoschedulers.
    fused,   ///< Sums read x itself.
    staged,  ///< A CPU's task first copies x as f32, in the order of its channels and with zeros around it.
};

/// Written as `staged along=x block=16 size=5 dtype=bf16`.
struct Recipe {
    Method method = Method::fused;
    Along along = Along::any;
    int size = 0;                   ///< An odd window's, to compile it in.
    int block = 0;                  ///< The channels in a block, for windows that cross those.
    DataType type = DataType::f32;  ///< An f32 kernel takes the others through copies.

    int tile_y = 1;     ///< The rows of a CPU's register tile, which is a vector wide.
    int cache_kb = 16;  ///< Of each stage in a CPU's task.
    int group_y = 1;    ///< The rows of a GPU's work-group.

    [[nodiscard]] bool direct() const { return method == Method::direct; }

    [[nodiscard]] bool has_window(int axis) const {
        return along == Along::any || (axis == 0 && along != Along::y) || (axis == 1 && along != Along::x);
    }

    /// Whether a row of pixels with their channels becomes the one axis x, along which the window then has
    /// gaps.
    [[nodiscard]] bool flattens(const Spec& spec) const {
        return along == Along::xy && spec.region == LrnRegion::within && spec.channels_innermost();
    }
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

/// Along each kernel axis, as the recipe's kernel takes it.
std::array<Reach, window_rank> window_of(const Recipe& recipe, const Spec& spec);

/// Whether a kernel with the one's window and power as constants takes the other.
bool same_class(const Spec& example, const Spec& wanted);

}  // namespace saltern::lrn
