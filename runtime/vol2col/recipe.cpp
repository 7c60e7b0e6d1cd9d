#include "runtime/vol2col/recipe.h"

#include <numeric>

#include "runtime/problem/common_keys.h"

namespace saltern::vol2col {
namespace {

using namespace detail;

constexpr auto method_names = std::to_array<Named<bool>>({{"rows", false}, {"direct", true}});
constexpr IntegerKey cache_kb = {"cache_kb", Recipe().cache_kb, 1, 512};
constexpr IntegerKey group_y = {"group_y", 1, 1, 16};

}  // namespace

Recipe parse_recipe(std::string_view text) {
    const Problem settings = recipe_settings(text);
    KeyReader keys(settings);
    const Recipe recipe{keys.choice("method", method_names, false),
                        keys.choice("dtype", type_names, DataType::f32),
                        static_cast<int>(keys.integer(cache_kb)), static_cast<int>(keys.integer(group_y))};
    std::ignore = keys.finish();
    return recipe;
}

std::vector<IntegerKey> knobs_of(Backend backend) {
    return {backend == Backend::cpu ? cache_kb : group_y};
}

std::string describe(const Recipe& recipe) {
    return concat("dtype=", name_of(recipe.type));
}

std::string objection(const Recipe& recipe, const Spec& spec) {
    return recipe.type == spec.type ? "" : "the kernel takes only " + describe(recipe);
}

bool same_class(const Spec& example, const Spec& wanted) {
    const auto window = [](const Axis& axis) { return std::array{axis.kernel, axis.stride, axis.dilation}; };
    return std::ranges::equal(example.axes, wanted.axes, {}, window, window) &&
           example.average == wanted.average;
}

Geometry geometry_of(const Axis& axis) {
    const int64_t common = std::gcd(axis.stride, axis.dilation);
    return {axis.extent,
            axis.stride,
            axis.dilation,
            axis.range.begin * axis.stride - axis.pad,
            axis.kernel,
            axis.outputs,
            axis.pad,
            common,
            inverse_modulo(axis.dilation / common, axis.stride / common)};
}

}  // namespace saltern::vol2col
