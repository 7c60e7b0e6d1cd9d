#include "runtime/lrn/recipe.h"

#include <algorithm>

#include "runtime/problem/common_keys.h"

namespace saltern::lrn {
namespace {

using namespace detail;

constexpr auto method_names = std::to_array<Named<Method>>(
    {{"direct", Method::direct}, {"fused", Method::fused}, {"staged", Method::staged}});
constexpr auto along_names =
    std::to_array<Named<Along>>({{"any", Along::any}, {"x", Along::x}, {"y", Along::y}, {"xy", Along::xy}});
constexpr auto block_names = std::to_array<Named<int>>({{"0", 0}, {"8", 8}, {"16", 16}});

constexpr IntegerKey tile_y = {"tile_y", 1, 1, 8};
constexpr IntegerKey cache_kb = {"cache_kb", Recipe().cache_kb, 2, 256};
constexpr IntegerKey group_y = {"group_y", 1, 1, 16};

}  // namespace

Recipe parse_recipe(std::string_view text) {
    const Problem settings = recipe_settings(text);
    KeyReader keys(settings);
    const Recipe recipe{.method = keys.choice("method", method_names, Method::fused),
                        .along = keys.choice("along", along_names, Along::any),
                        .size = static_cast<int>(keys.integer({"size", 0, 0, 15})),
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
    const std::string where = recipe.block != 0 ? concat("across blocks of ", recipe.block, " channels")
                              : recipe.along == Along::x  ? "along the innermost axis"
                              : recipe.along == Along::y  ? "along the next to innermost axis"
                              : recipe.along == Along::xy ? "within two spatial axes, with no surplus lanes"
                                                          : "that cross no blocks of channels";
    return concat("windows ", recipe.size != 0 ? concat("of ", recipe.size, " ") : "", where,
                  recipe.type != DataType::f32 ? concat(", in ", name_of(recipe.type)) : "");
}

std::string objection(const Recipe& recipe, const Spec& spec) {
    bool takes =
        recipe.block == spec.crossed_block() && (recipe.type == DataType::f32 || recipe.type == spec.type);
    takes &= recipe.size == 0 || spec.reach == Reach{recipe.size / 2, recipe.size / 2};
    if (recipe.along == Along::xy) {
        takes &= spec.region == LrnRegion::within && spec.shape.rank() == 4 &&
                 spec.shape[1] % std::max(channel_block(spec.layout), 1) == 0;
    } else {
        for (int axis = 0; axis < window_rank; ++axis) {
            // A compiled-in window lies along all its axes.
            takes &= spec.window_extents().at(axis) != 0 ? recipe.has_window(axis)
                                                         : !recipe.has_window(axis) || recipe.size == 0;
        }
    }
    return takes ? "" : "the kernel takes only " + describe(recipe);
}

std::array<Reach, window_rank> window_of(const Recipe& recipe, const Spec& spec) {
    std::array<Reach, window_rank> window = spec.window();
    if (recipe.flattens(spec)) {
        std::ranges::rotate(window, window.begin() + 1);
    }
    for (int axis = 0; axis < window_rank; ++axis) {
        window.at(axis) = !recipe.has_window(axis) ? Reach{}
                          : recipe.size != 0       ? spec.reach
                                                   : window.at(axis);
    }
    return window;
}

bool same_class(const Spec& example, const Spec& wanted) {
    return example.window() == wanted.window() && example.beta == wanted.beta &&
           example.workspace == wanted.workspace;
}

}  // namespace saltern::lrn
