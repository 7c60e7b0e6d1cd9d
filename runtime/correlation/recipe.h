#pragma once

// How a correlation kernel is made, and from that, which problems it takes.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/correlation/geometry.h"
#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"

namespace saltern::correlation {

/// The algorithms in generators/correlation, each of which has a forward and a backward form.
enum class Method {
    direct,    ///< The definition as it stands. Takes everything.
    banded,    ///< A window of one pixel. A tile spans rows that pair with the same row of the other image.
    windowed,  ///< Pixel costs on a lattice, and separable window sums.
};

/// Written as `banded metric=product tile_u=3 tile_v=9`.
struct Recipe {
    Method method = Method::direct;
    std::optional<Metric> metric = {};  ///< None: chosen at run time.
    int pitch = 0;                      ///< The one lattice pitch that it takes. 0: any.

    // The register tile.
    int tile_x = 1;  ///< Vectors along a row.
    int tile_u = 1;  ///< Forward, vertical displacements; backward, rows. Only `banded` has more than one.
    int tile_v = 1;  ///< Forward: horizontal displacements.
    int tile_c = 1;  ///< Backward: channels.

    // A GPU's work-group is a warp along a row, times these.
    int group_y = 1;  ///< Tiles of rows.
    int group_z = 1;  ///< Only `banded`. Forward, tiles of vertical displacements; backward, of channels.

    int cache_kb = 640;  ///< On a CPU, what a block may keep in the level-2 cache.

    /// Declines a problem that would fill less of its tiles than this percentage.
    int min_fill = 0;
};

Recipe parse_recipe(std::string_view text);

/// The knobs that matter to the recipe in that pass and on that back end, with their ranges.
std::vector<detail::IntegerKey> knobs_of(const Recipe& recipe, Pass pass, Backend backend);

/// Says in a line which problems the recipe takes.
std::string describe(const Recipe& recipe);

/// Why the recipe declines the problem, or nothing.
std::string objection(const Recipe& recipe, const Spec& spec, const detail::TargetInfo& target);

/// Why a kernel whose constants are those of `example`, all but its extents, declines the problem, or
/// nothing.
std::string class_objection(const Spec& example, const Spec& wanted, const Recipe& recipe,
                            const detail::TargetInfo& target);

}  // namespace saltern::correlation
