#include "runtime/lrn/recipe.h"

#include "runtime/problem/common_keys.h"

namespace saltern::lrn {
namespace {

using namespace detail;

constexpr auto method_names = std::to_array<Named<bool>>({{"tiled", false}, {"direct", true}});
constexpr auto along_names = std::to_array<Named<Along>>({{"any", Along::any}, {"x", Along::x}, {"y", Along::y}});
constexpr auto block_names = std::to_array<Named<int>>({{"0", 0}, {"8", 8}, {"16", 16}});

constexpr IntegerKey tile_y = {"tile_y", 1, 1, 8};
constexpr IntegerKey cache_kb = {"cache_kb", Recipe().cache_kb, 2, 256};
constexpr IntegerKey group_y = {"group_y", 1, 1, 16};

}  // namespace

Recipe parse_recipe(std::string_view text) {
    const Problem settings = recipe_settings(text);
    KeyReader keys(settings);
    const Recipe recipe{.direct = keys.choice("method", method_names, false),
                        .along = keys.choice("along", along_names, Along::any),
                        .block = keys.choice("block", block_names, 0),
                        .type = read_storage_type(keys),
                        .tile_y = static_cast<int>(keys.integer(tile_y)),
                        .cache_kb = static_cast<int>(keys.integer(cache_kb)),
                        .group_y = static_cast<int>(keys.integer(group_y))};
    std::ignore = keys.finish();
    return recipe;
}

std::vector<IntegerKey> knobs_of(Backend backend) {
    return backend == Backend::cpu ? std::vector{tile_y, cache_kb} : std::vector{group_y};
}

std::string describe(const Recipe& recipe) {
    const std::string windows = recipe.block != 0          ? concat("windows across blocks of ", recipe.block, " channels")
                                : recipe.along == Along::x ? "windows along the innermost axis"
                                : recipe.along == Along::y ? "windows along the next to innermost axis"
                                                           : "windows that cross no blocks of channels";
    return recipe.type == DataType::f32 ? windows : concat(windows, ", in ", name_of(recipe.type));
}

std::string objection(const Recipe& recipe, const Spec& spec) {
    bool takes = recipe.block == spec.crossed_block() && (recipe.type == DataType::f32 || recipe.type == spec.type);
    for (int axis = 0; axis < window_rank; ++axis) {
        takes &= recipe.has_window(axis) || spec.window_extents().at(axis) == 0;
    }
    return takes ? "" : "it takes only " + describe(recipe);
}

bool same_class(const Spec& example, const Spec& wanted) {
    return example.window() == wanted.window() && example.beta == wanted.beta && example.workspace == wanted.workspace;
}

}  // namespace saltern::lrn
