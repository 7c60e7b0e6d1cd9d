#include "generators/convolution/starts.h"

#include <algorithm>

#include "schedules/convolution.h"

namespace saltern::convolution {

using namespace detail;

std::vector<generators::Start> starts(const Problem& problem, const TargetInfo& target) {
    return starts_for(read_spec(problem), target);
}

std::vector<generators::Start> starts_for(const Spec& spec, const TargetInfo& target) {
    const auto takes = [&](std::string_view recipe) {
        return objection(parse_recipe(recipe), spec, target).empty();
    };
    std::vector<NamedRecipe> stock = recipes(target);
    std::ranges::stable_partition(stock, takes, &NamedRecipe::recipe);

    std::vector<generators::Start> found;
    for (const NamedRecipe& row : stock) {
        const std::string recipe = row.unconditional();
        if (!takes(recipe)) {
            continue;
        }
        found.push_back({recipe, knobs_of(target.backend)});
        const auto form_of = [&](const std::string& text) {
            return route_of(parse_recipe(text), spec, target).form;
        };
        for (const auto& [name, form] : form_names) {
            if (const std::string other = concat(recipe, " form=", name);
                form_of(other) == form && form_of(recipe) != form) {
                found.push_back({other, knobs_of(target.backend)});
            }
        }
    }
    return found;
}

void check_feasible(const Recipe& recipe, const std::string& objection, const generators::Commission& asked) {
    asked.check_feasible(objection, recipe.method == Method::direct);
    generators::check_tile(recipe.tile_n * recipe.tile_m, *asked.target);
}

Sweep typical_sweep(const Spec& spec) {
    const bool scatter = spec.role() == Role::scatter;
    const auto& [z, y, x] = spec.axes;
    const auto taps = [&](const Axis& axis) {
        return scatter ? ceil_div(axis.kernel, axis.stride) : axis.kernel;
    };
    const int64_t depth = scatter ? spec.small_channels : spec.large_channels;
    std::array pixels = {x.small, y.small, z.small, std::max<int64_t>(spec.batch, 1)};
    std::array terms = {depth, taps(x), taps(y), taps(z)};
    if (spec.role() == Role::weights) {
        terms = std::exchange(pixels, {x.kernel, y.kernel, z.kernel, depth});
    }

    Sweep sweep{.columns = scatter ? spec.large_channels : spec.small_channels};
    Loop steps = {spec.groups, depth, sweep.columns, sweep.columns};
    for (int level = 0; level < 4; ++level) {
        sweep.pixels.at(level) = {pixels.at(level), steps.source, 0, steps.target};
        sweep.terms.at(level) = {terms.at(level), level > 0 ? sweep.pixels.at(level - 1).source : 1,
                                 steps.weights};
        steps.source *= pixels.at(level);
        steps.weights *= terms.at(level);
        steps.target *= pixels.at(level);
    }
    sweep.groups = steps;
    return sweep;
}

}  // namespace saltern::convolution
