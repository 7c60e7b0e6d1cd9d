#include "generators/convolution/kernels.h"
#include "generators/convolution/starts.h"
#include "schedules/convolution.h"

namespace saltern::convolution {
namespace {

using namespace generators;

Blueprint blueprint(std::string_view name, std::string_view text, const TargetInfo& target,
                    const std::optional<Spec>& problem) {
    const Recipe recipe = parse_recipe(text);
    Blueprint row{.name = std::string(name),
                  .pass = "convolution",
                  .recipe = std::string(text),
                  .kernels = {sweep_generator(target, recipe, problem)},
                  .helpers = {fill_generator(target), row_sums_generator(target)}};
    if (!problem || route_of(recipe, *problem, target).form == Form::overlap_add) {
        row.helpers.push_back(overlap_generator(target, recipe, problem));
    }
    return row;
}

std::vector<Blueprint> stock(const std::string& /*pass*/, const TargetInfo& target) {
    std::vector<Blueprint> rows;
    for (const auto& [name, recipe] : recipes(target)) {
        rows.push_back(blueprint(name, recipe, target, std::nullopt));
    }
    return rows;
}

Blueprint commission(const Commission& asked) {
    const Spec spec = read_spec(asked.problem);
    const std::string recipe = asked.recipe_or(starts);
    check_feasible(parse_recipe(recipe), objection(parse_recipe(recipe), spec, *asked.target), asked);
    if (asked.must_take) {
        const Spec wanted = read_spec(*asked.must_take);
        asked.check_takes(spec.problem, wanted.problem, same_class(spec, wanted));
    }
    return asked.labelled(
        blueprint("", recipe, *asked.target, asked.general() ? std::nullopt : std::optional(spec)),
        spec.problem);
}

}  // namespace
}  // namespace saltern::convolution

int main(int argc, char** argv) {
    using namespace saltern::convolution;
    return saltern::generators::generate(argc, argv, {stock, commission, starts});
}
