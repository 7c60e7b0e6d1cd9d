// The transforms' interfaces. runtime/winograd/transforms.cpp passes the arguments in the order declared
// here.

#include "generators/common/kernel_generator.h"
#include "generators/convolution/kernels.h"
#include "generators/convolution/starts.h"
#include "runtime/winograd/recipe.h"
#include "schedules/convolution.h"
#include "schedules/winograd.h"

namespace saltern::winograd {
namespace {

using namespace generators;
using convolution::Method;
using detail::concat;

struct Request {
    const TargetInfo* target = nullptr;
    Stage stage = Stage::input;
    int tile = 0;
    int group_y = 2;
    std::optional<Spec> example = {};  // For an autoscheduler.
};

class TransformGenerator : public KernelGenerator<TransformGenerator, Request> {
public:
    void configure() {
        if (request.stage == Stage::input) {
            declare_integer("top");
            declare_integer("left");
        } else if (request.stage == Stage::output) {
            declare_integer("has_bias");
            declare_integer("activation");
            declare_real("slope");
            declare_real("limit");
            declare_tensor("vectors", DataType::f32, 2);
        }
        const auto rank = [&](Stage of_tiles) {
            return request.stage == Stage::filter ? 3 : request.stage == of_tiles ? 6 : 4;
        };
        declare_tensor("source", DataType::f32, rank(Stage::output));
        declare_output(DataType::f32, rank(Stage::input));
    }

    void generate() {
        InputTensor& source = tensor("source");
        if (request.stage == Stage::output) {
            const Expr kind = request.example ? static_cast<int>(request.example->layer.activation.kind)
                                              : integer("activation");
            OutputStages stages =
                output_algorithm(request.tile, source, tensor("vectors"), integer("has_bias") != 0,
                                 {kind, real("slope"), real("limit")});
            finish(stages, stages.image);
            return;
        }
        Transform stages = request.stage == Stage::filter
                               ? filter_algorithm(request.tile, source)
                               : input_algorithm(request.tile, source, source.dim(1).extent(),
                                                 source.dim(2).extent(), integer("left"), integer("top"));
        finish(stages, stages.both);
    }

private:
    template <typename Stages>
    void finish(Stages& stages, const Func& last) {
        define_output(last);
        if (request.example) {
            estimate_all(*request.example);
        } else {
            prefetch(
                winograd::schedule(stages, ImageParam(tensor("source")), *request.target, request.group_y));
        }
    }

    void estimate_all(const Spec& spec) {
        const int alpha = alpha_of(request.tile);
        const Dims grid = spec.grid(request.tile);
        const int64_t batch = std::max<int64_t>(grid[0], 1);
        const auto& [z, y, x] = spec.layer.axes;
        estimate_scalars();
        if (request.stage == Stage::filter) {
            estimate(tensor("source"), {spec.in_channels() * spec.out_channels(), 3, 3});
            estimate(output(), {spec.in_channels() * spec.out_channels(), alpha, alpha});
        } else if (request.stage == Stage::input) {
            estimate(tensor("source"), {spec.in_channels(), x.large, y.large, batch});
            estimate(output(), {spec.in_channels(), alpha, alpha, grid[2], grid[1], batch});
        } else {
            estimate(tensor("vectors"), {spec.out_channels(), 2});
            estimate(tensor("source"), {spec.out_channels(), alpha, alpha, grid[2], grid[1], batch});
            estimate(output(), {spec.out_channels(), x.small, y.small, batch});
        }
    }
};

bool is_transform(Stage stage) {
    return std::ranges::count(transforms, stage) > 0;
}

Blueprint blueprint(Stage stage, std::string_view pass, const std::string& text, const TargetInfo& target,
                    const std::optional<Spec>& problem) {
    const Recipe recipe = parse_recipe(text);
    Blueprint row{.name = "", .pass = std::string(pass), .recipe = text, .kernels = {}};
    if (is_transform(stage)) {
        const bool autoscheduled = recipe.sweep.method == Method::direct;
        row.kernels = {generator_for<TransformGenerator>(Request{
            &target, stage, recipe.tile, recipe.sweep.group_y, autoscheduled ? problem : std::nullopt})};
        return row;
    }
    row.kernels = {convolution::sweep_generator(
        target, recipe.sweep,
        problem ? std::optional(swept(*problem, tile_for(recipe, *problem, target))) : std::nullopt)};
    row.helpers = {convolution::fill_generator(target)};
    for (const int tile : recipe.tiles()) {
        for (const Stage transform : transforms) {
            row.helpers.push_back(generator_for<TransformGenerator>(Request{&target, transform, tile}));
        }
    }
    return row;
}

std::string transform_recipe(int tile, const TargetInfo& target) {
    return concat("depthwise tile=", tile, target.backend == Backend::cpu ? "" : " group_y=2");
}

std::vector<Blueprint> stock(const std::string& pass, const TargetInfo& target) {
    std::vector<Blueprint> rows;
    if (pass != "winograd") {
        for (const int tile : tile_sizes) {
            rows.emplace_back(
                    blueprint(stage_of(pass), pass, transform_recipe(tile, target), target, std::nullopt))
                .name = concat("tile-", tile);
        }
        return rows;
    }
    for (const auto& [name, recipe] : convolution::recipes(target)) {
        if (recipe.starts_with("product")) {
            rows.emplace_back(blueprint(Stage::whole, pass, std::string(recipe), target, std::nullopt)).name =
                name;
        }
    }
    return rows;
}

std::string tile_setting(const Spec& spec, int tile) {
    return tile == no_tile || spec.stage == Stage::product ? " tile=none" : concat(" tile=", tile);
}

std::vector<Start> starts(const Problem& problem, const TargetInfo& target) {
    const Spec spec = read_spec(problem);
    if (is_transform(spec.stage)) {
        return {{transform_recipe(spec.tile, target), {convolution::knobs_of(target.backend).back()}}};
    }
    const int cheapest = tile_for({}, spec, target);
    std::vector<Start> found = convolution::starts_for(swept(spec, cheapest), target);
    std::erase_if(found, [](const Start& start) { return !start.recipe.starts_with("product"); });
    const Start first = found.front();
    for (Start& start : found) {
        start.recipe += tile_setting(spec, cheapest);
    }
    for (const int tile : {no_tile, 2, 4, 6}) {
        if (spec.tile == any_tile && tile != cheapest) {
            found.push_back({first.recipe + tile_setting(spec, tile), first.knobs});
        }
    }
    return found;
}

Blueprint commission(const Commission& asked) {
    const Spec spec = read_spec(asked.problem);
    const TargetInfo& target = *asked.target;
    std::string text = asked.recipe_or(starts);
    if (asked.autoscheduled || (is_transform(spec.stage) && parse_recipe(text).tile == any_tile)) {
        text += tile_setting(spec, tile_for({}, spec, target));
    }
    const Recipe recipe = parse_recipe(text);
    convolution::check_feasible(recipe.sweep, objection(recipe, spec, target), asked);
    if (asked.must_take) {
        const Spec wanted = read_spec(*asked.must_take);
        asked.check_takes(spec.problem, wanted.problem,
                          same_class(spec, wanted) && objection(recipe, wanted, target).empty());
    }
    const std::string pass = is_transform(spec.stage) ? spec.problem.name() : "winograd";
    return asked.labelled(
        blueprint(spec.stage, pass, text, target, asked.general() ? std::nullopt : std::optional(spec)),
        spec.problem);
}

}  // namespace
}  // namespace saltern::winograd

int main(int argc, char** argv) {
    using namespace saltern::winograd;
    return saltern::generators::generate(argc, argv, {stock, commission, starts});
}
